import { dirname, join, resolve } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";

const PROXY_AGENTS = "proxy-agents.cjs";

const PROXY_AGENTS_APART: Plugin = {
  name: "proxy-agents-apart",
  setup: (build) =>
    build.onResolve({ filter: /\/proxy-agents\.ts$/ }, () => ({ path: `./${PROXY_AGENTS}`, external: true })),
};

/** The libraries can do without these. Left in the bundle by name, they are what Bun would try to download. */
const WITHOUT_OPTIONAL_PACKAGES: Plugin = {
  name: "without-optional-packages",
  setup(build) {
    build.onResolve({ filter: /^(?:supports-color|kerberos)$/ }, ({ path }) => ({ path, namespace: "empty" }));
    build.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "module.exports = null;" }));
  },
};

/** Bundles a plugin's script. The libraries for proxies go in a file beside it, so that it starts without them. */
export async function bundlePluginScript(
  entry: string,
  outfile: string,
  { format, external }: Pick<BuildOptions, "format" | "external">,
): Promise<void> {
  const esbuild = await import("esbuild");
  const common = {
    absWorkingDir: resolve(import.meta.dirname, ".."),
    bundle: true,
    platform: "node",
    target: "node20.19",
  } as const;
  await esbuild.build({
    ...common,
    entryPoints: [entry],
    outfile,
    format,
    external,
    plugins: [PROXY_AGENTS_APART],
    // In CommonJS, `require` spares Node the start of its loader for modules.
    supported: { "dynamic-import": format === "esm" },
  });
  await esbuild.build({
    ...common,
    entryPoints: ["src/network/proxy-agents.ts"],
    outfile: join(dirname(outfile), PROXY_AGENTS),
    format: "cjs",
    plugins: [WITHOUT_OPTIONAL_PACKAGES],
  });
}
