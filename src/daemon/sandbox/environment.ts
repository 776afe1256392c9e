import { join } from "node:path";

/** The variables that a sandboxed command inherits. Any other could be a key, whatever its name. */
const INHERITED =
  /^(?:PATH|LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|(?:JAVA|ANDROID|DOTNET)_(?:HOME|ROOT)|GO(?:ROOT|PROXY|FLAGS|SUMDB|PRIVATE|TOOLCHAIN)|(?:PYENV|RBENV)_VERSION|RUSTUP_TOOLCHAIN|CC|CXX|(?:https?|all|no)_proxy|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|(?:REQUESTS|CURL)_CA_BUNDLE|GIT_SSL_CAINFO|PIP_(?:CERT|INDEX_URL)|UV_(?:DEFAULT_INDEX|INDEX_URL)|npm_config_registry|COREPACK_NPM_REGISTRY)$/i;

/** A proxy's address may lack the scheme. In other values, such as a path, an @ alone is harmless. */
function hasCredentials(name: string, value: string): boolean {
  return /_proxy$/i.test(name) ? value.includes("@") : /\/\/[^/]*@/.test(value);
}

/** Where each package manager keeps what it has downloaded, below Chorus's own cache. */
const CACHES = {
  XDG_CACHE_HOME: "xdg",
  npm_config_cache: "npm",
  pnpm_config_store_dir: "pnpm",
  PNPM_HOME: "pnpm",
  YARN_GLOBAL_FOLDER: "yarn",
  BUN_INSTALL_CACHE_DIR: "bun",
  // An environment links to its interpreter, which has to outlast the command that fetched it.
  UV_PYTHON_INSTALL_DIR: "python",
  CARGO_HOME: "cargo",
  GOPATH: "go",
  GRADLE_USER_HOME: "gradle",
};

export function sandboxEnvironment(own: NodeJS.ProcessEnv, cache: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(own).filter(
    ([name, value = ""]) => INHERITED.test(name) && !hasCredentials(name, value),
  );
  const caches = Object.entries(CACHES).map(([name, folder]) => [name, join(cache, folder)]);
  return Object.fromEntries([...inherited, ...caches]);
}
