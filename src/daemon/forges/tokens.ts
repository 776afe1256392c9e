import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { findProgram } from "../clients/program.ts";
import { asObstacle } from "../obstacle.ts";
import { ForgeError } from "./forge.ts";
import { LOOPBACK, type Site } from "./remote.ts";

export type ForgeKind = "github" | "enterprise" | "gitea" | "forgejo";

export interface Token {
  value: string;
  /** Where it came from, for a refusal to name. */
  source: string;
}

const VARIABLES: Record<ForgeKind, string[]> = {
  github: ["GH_TOKEN", "GITHUB_TOKEN"],
  enterprise: ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
  gitea: ["GITEA_TOKEN", "FORGEJO_TOKEN"],
  forgejo: ["FORGEJO_TOKEN", "GITEA_TOKEN"],
};

/** The variable that names the only host that a token is for. */
const HOST_VARIABLES: Record<string, string> = {
  GH_ENTERPRISE_TOKEN: "GH_HOST",
  GITHUB_ENTERPRISE_TOKEN: "GH_HOST",
  GITEA_TOKEN: "GITEA_SERVER_URL",
  FORGEJO_TOKEN: "FORGEJO_SERVER_URL",
};

/** Spread over an environment, it takes every forge's token out. */
export const NO_FORGE_TOKENS = Object.fromEntries(
  Object.values(VARIABLES).flatMap((names) => names.map((name) => [name, undefined])),
);

const GH = { title: "GitHub's command line", program: "gh", pathVariable: "CHORUS_GH_PATH" };
const GH_TIMEOUT_MS = 10_000;

/** Any host can say that it is a Gitea, so a token for a self-hosted forge goes only where the user has said. */
function isMeantFor(name: string, { web, source }: Site, env: NodeJS.ProcessEnv): boolean {
  const variable = HOST_VARIABLES[name];
  if (!variable) return true;
  const { host, hostname } = new URL(web);
  const named = env[variable]?.trim();
  if (!named) return source === "setting" || LOOPBACK.test(hostname);
  return URL.parse(named.includes("://") ? named : `https://${named}`)?.host === host;
}

/** What `gh auth login` saved for this host. `gh` is not given the variables, which it would hand out for any host. */
async function savedByGh(host: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<string | undefined> {
  const gh = findProgram(GH, env);
  if (gh instanceof Error) return undefined;
  const options = { env: { ...env, ...NO_FORGE_TOKENS }, signal, timeout: GH_TIMEOUT_MS, windowsHide: true };
  try {
    return (await promisify(execFile)(gh, ["auth", "token", `--hostname=${host}`], options)).stdout.trim();
  } catch {
    signal.throwIfAborted();
    return undefined;
  }
}

export async function findToken(
  kind: ForgeKind,
  site: Site,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Token> {
  const { host } = new URL(site.web);
  const hasGh = kind === "github" || kind === "enterprise";
  const given = VARIABLES[kind].filter((name) => env[name]?.trim());
  const name = given.find((name) => isMeantFor(name, site, env));
  const value = name ? env[name]?.trim() : hasGh && (await savedByGh(host, env, signal));
  if (!value) {
    const unused = given.map((name) => ` ${name} is for the host in ${HOST_VARIABLES[name]}.`).join("");
    const [first = ""] = VARIABLES[kind];
    const needsHost = HOST_VARIABLES[first] && !LOOPBACK.test(new URL(site.web).hostname);
    const hostSetting = needsHost ? [`${HOST_VARIABLES[first]}=${host}`] : [];
    const where = hostSetting.map((setting) => ` and ${setting}`).join("");
    const login = hasGh ? `, or run \`gh auth login --hostname ${host}\` on its machine` : "";
    throw asObstacle(
      new ForgeError(`The daemon has no token for ${host}.${unused} Start it with ${first} set${where}${login}.`),
      { id: "no_token", host, variables: [first, ...hostSetting].join(", ") },
    );
  }
  const source = name ?? "`gh auth token`";
  // Node would quote such a value in its own error.
  if (/[^!-~]/.test(value))
    throw new ForgeError(`The token from ${source} has a space or a character that no token has. Copy it again.`);
  return { value, source };
}

/**
 * Makes the token git's only credential for the forge's origin, so that no helper of the user's stores it.
 * An extra header would be simpler, but git goes on sending that to the host that it was redirected to.
 */
export function gitEnvironmentFor(web: string, token: Token, env: NodeJS.ProcessEnv): Record<string, string> {
  const key = `credential.${new URL(web).origin}.helper`;
  const helper = `!f() { test "$1" != get || printf 'username=x-access-token\\npassword=%s\\n' "$CHORUS_FORGE_TOKEN"; }; f`;
  const inherited = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    CHORUS_FORGE_TOKEN: token.value,
    GIT_CONFIG_COUNT: String(inherited + 2),
    [`GIT_CONFIG_KEY_${inherited}`]: key,
    [`GIT_CONFIG_VALUE_${inherited}`]: "",
    [`GIT_CONFIG_KEY_${inherited + 1}`]: key,
    [`GIT_CONFIG_VALUE_${inherited + 1}`]: helper,
  };
}
