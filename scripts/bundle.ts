import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, rm, stat, symlink, writeFile } from "node:fs/promises";
import { basename, join, relative, resolve } from "node:path";
import { TEMPLATE_FILE } from "../src/db/embedded/template.ts";
import { buildGatewayPlugins } from "./gateway-plugins.ts";
import { buildPlugins } from "./plugins.ts";
import { buildSkills } from "./skills.ts";
import { ensureTemplate } from "./template.ts";

const ROOT = resolve(import.meta.dirname, "..");
const SERVER_INPUTS = ["src", "scripts", "package.json", "package-lock.json"];

/** Builds the package into `outDir`, skipping each part whose inputs are as they were when it was last built. */
export async function build({ outDir = join(ROOT, "dist"), web = true } = {}): Promise<void> {
  await mkdir(join(outDir, ".stamps"), { recursive: true });
  await unlessFresh(outDir, "chorus.js", SERVER_INPUTS, buildServer);
  await unlessFresh(outDir, "plugins", [...SERVER_INPUTS, "skills", "plugins"], buildAgentFiles);
  if (web) await unlessFresh(outDir, "web", [...SERVER_INPUTS, "web"], buildWeb);
}

async function buildServer(outDir: string): Promise<void> {
  await ensureTemplate();
  for (const name of await readdir(outDir)) {
    if (/^(chunk-.*\.js|template-.*\.tgz)$/.test(name)) await rm(join(outDir, name));
  }

  const esbuild = await import("esbuild");
  await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: {
      chorus: "src/cli/main.ts",
      worker: "src/db/embedded/worker.ts",
      guard: "src/daemon/process/guard.ts",
      "mcp-bridge": "src/daemon/clients/acp/mcp-bridge.ts",
    },
    outdir: outDir,
    // All in one folder: modules find the worker, the template and the web app beside themselves.
    chunkNames: "chunk-[hash]",
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20.19",
  });
  await copyFile(TEMPLATE_FILE, join(outDir, basename(TEMPLATE_FILE)));

  const modules = join(outDir, "node_modules");
  if (relative(ROOT, outDir).startsWith("..") && !existsSync(modules)) {
    await symlink(join(ROOT, "node_modules"), modules, "junction");
    await writeFile(join(outDir, "package.json"), '{ "type": "module" }\n');
  }
}

async function buildAgentFiles(outDir: string): Promise<void> {
  for (const folder of ["skills", "plugins"]) await rm(join(outDir, folder), { recursive: true, force: true });
  await buildSkills(outDir);
  await buildPlugins(outDir);
  await buildGatewayPlugins(outDir);
}

async function buildWeb(outDir: string): Promise<void> {
  // Under a test runner it is "test", which would bundle React's development build.
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = "production";
  const vite = await import("vite");
  await vite.build({
    configFile: join(ROOT, "web/vite.config.ts"),
    root: join(ROOT, "web"),
    logLevel: "warn",
    build: { outDir: join(outDir, "web"), emptyOutDir: true },
  });
  if (NODE_ENV) process.env.NODE_ENV = NODE_ENV;
}

async function unlessFresh(
  outDir: string,
  output: string,
  inputs: string[],
  make: (outDir: string) => Promise<void>,
): Promise<void> {
  const stampFile = join(outDir, ".stamps", output);
  const stamp = await fingerprint(inputs);
  const wasBuilt = existsSync(stampFile) && existsSync(join(outDir, output));
  if (wasBuilt && (await readFile(stampFile, "utf8")) === stamp) return;

  console.error(`Building ${join(basename(outDir), output)}`);
  await rm(stampFile, { force: true });
  await make(outDir);
  await writeFile(stampFile, stamp);
}

async function fingerprint(inputs: string[]): Promise<string> {
  const hash = createHash("sha256");
  async function add(path: string): Promise<void> {
    if (/(node_modules|\.test\.ts|\.tgz)$/.test(path)) return;
    const location = join(ROOT, path);
    if (!(await stat(location)).isDirectory()) hash.update(path).update(await readFile(location));
    else for (const name of (await readdir(location)).sort()) await add(join(path, name));
  }
  for (const input of inputs) await add(input);
  return hash.digest("hex");
}
