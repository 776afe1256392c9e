import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { distinct } from "../../contract/collections.ts";

/** What a sandboxed command may read besides its worktree: the system, and the programs that are on PATH. */

export const SYSTEM = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib32",
  "/lib64",
  "/libx32",
  "/etc",
  "/opt",
  "/sys",
  "/nix",
  "/snap",
  "/home/linuxbrew",
];

/** Version managers, whose programs find each other by their place in the home folder. None keeps credentials there. */
const IN_HOME: [folder: string, variable?: string][] = [
  [".nvm", "NVM_DIR"],
  [".volta", "VOLTA_HOME"],
  [".pyenv", "PYENV_ROOT"],
  [".rbenv", "RBENV_ROOT"],
  [".asdf", "ASDF_DATA_DIR"],
  [".rustup", "RUSTUP_HOME"],
  [".sdkman/candidates"],
  [".local/share/mise", "MISE_DATA_DIR"],
  [".local/share/uv/python", "UV_PYTHON_INSTALL_DIR"],
  [".local/share/uv/tools"],
  [".local/share/pipx/venvs"],
  [".cache/ms-playwright", "PLAYWRIGHT_BROWSERS_PATH"],
];

/** Beside a `bin` folder, these belong to the same installation. `share` is left out, since `~/.local/share` is data. */
const BESIDE_BIN = [
  ...["lib", "lib64", "libexec", "include", "pkg", "src", "go.env", "VERSION", "pyvenv.cfg", "conf"],
  // A conda environment has its own root certificates, and its compilers their own C library.
  ...["ssl/cert.pem", "ssl/cacert.pem", "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"],
];

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

function installationOf(bin: string, home: string): string[] {
  const prefix = dirname(bin);
  const hasSiblings = /^s?bin$/.test(basename(bin)) && prefix !== home;
  // `src` is Go's standard library in its own installation, and anywhere else somebody's code.
  const isGo = existsSync(join(prefix, "go.env"));
  return [
    bin,
    ...BESIDE_BIN.filter((name) => hasSiblings && (name !== "src" || isGo)).map((name) => join(prefix, name)),
  ];
}

/** A program that is a link needs its target, and one that npm installed needs the packages beside it. */
function targetsOf(bin: string, home: string): string[] {
  return readdirSync(bin, { withFileTypes: true })
    .map((entry) => entry.isSymbolicLink() && join(bin, entry.name))
    .filter((link): link is string => link !== false && existsSync(link))
    .flatMap((link) => {
      const target = realpathSync(link);
      const packages = /^.*?\/node_modules(?=\/)/.exec(target)?.[0];
      if (packages) return [packages];
      return /^s?bin$/.test(basename(dirname(target))) ? installationOf(dirname(target), home) : [target];
    });
}

export interface Toolchains {
  paths: string[];
  /** Says where they are, since the home folder in the sandbox is another one. */
  env: Record<string, string>;
}

/** Nothing is listed that holds the home folder, or one of the `hidden` ones. */
export function findToolchains(env: NodeJS.ProcessEnv, home: string, hidden: string[]): Toolchains {
  const managers = IN_HOME.map(([folder, variable]) => ({
    variable,
    path: (variable && env[variable]) || join(home, folder),
  })).filter(({ path }) => isAbsolute(path) && existsSync(path));
  const isSystem = (path: string): boolean => SYSTEM.some((folder) => isInside(folder, path)) && !isInside(home, path);
  const bins = (env.PATH ?? "")
    .split(delimiter)
    .filter((bin) => isAbsolute(bin) && statSync(bin, { throwIfNoEntry: false })?.isDirectory())
    .map((bin) => resolve(bin));
  const programs = bins
    .filter((bin) => !/^\/(?:usr\/)?s?bin$/.test(bin))
    .flatMap((bin) => [...installationOf(bin, home), ...targetsOf(bin, home)]);
  const paths = distinct([...managers.map(({ path }) => path), ...programs]).filter(
    (path) =>
      existsSync(path) && !isSystem(path) && ![home, ...hidden].some((secret) => isInside(realpathSync(path), secret)),
  );
  return {
    paths: paths.filter((path) => !paths.some((outer) => outer !== path && isInside(outer, path))),
    env: Object.fromEntries(managers.flatMap(({ variable, path }) => (variable ? [[variable, path]] : []))),
  };
}
