import type { Connection } from "../../client/connection.ts";
import { WORKERS_VARIABLE } from "../../client/connection.ts";
import { secrecyOf } from "../../contract/masking/names.ts";
import { basicCredentials, decodeLogin, exemptions, loginIn } from "../../network/proxy.ts";
import { NO_FORGE_TOKENS } from "../forges/tokens.ts";
import { REDIRECTING_VARIABLES } from "../git/git.ts";

/** A shorter value, such as "true", would be found in ordinary text. */
const SECRET_LENGTH = 12;
/** People choose a proxy's password, so it is often shorter than a key. */
const PASSWORD_LENGTH = 8;

/** What the daemon tells a client of its job. A daemon that was started inside a job must not pass that job's on. */
const JOB_VARIABLES = ["CHORUS_JOB", "CHORUS_TASK_UUID", "CHORUS_PROPOSAL_UUID", "CHORUS_IDEA_UUID", WORKERS_VARIABLE];

export function withoutChorusKeys(own: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...own,
    ...REDIRECTING_VARIABLES,
    ...Object.fromEntries(JOB_VARIABLES.map((name) => [name, undefined])),
    // With a forge's token, the agent could push to the base or merge its own pull request.
    ...NO_FORGE_TOKENS,
    // With the server's variable, the agent could sign in as a person.
    DEFAULT_PASSWORD: undefined,
    // With this one it could verify its own work.
    CHORUS_REVIEWER_API_KEY: undefined,
    CHORUS_AGENT_PROFILE: undefined,
    CHORUS_API_KEY: undefined,
  };
}

export function clientEnvironment(own: NodeJS.ProcessEnv, { url, key }: Connection, cwd: string): NodeJS.ProcessEnv {
  const exempt = exemptions(own);
  // Most programs take the star for "everything" only when it stands alone.
  const unproxied = exempt.includes("*") ? "*" : [...exempt, "127.0.0.1", "localhost"].join(",");
  return {
    ...withoutChorusKeys(own),
    CHORUS_URL: url,
    CHORUS_API_KEY: key,
    // OpenCode believes this over its real working directory.
    PWD: cwd,
    // The relay is on loopback, as are the servers that an agent starts to try its work.
    NO_PROXY: unproxied,
    no_proxy: unproxied,
  };
}

/** A proxy's login as it is written and as it is sent, and its password alone. */
function proxySecrets(address: string): string[] {
  const login = loginIn(address);
  if (!login) return [];
  const password = login.slice(login.indexOf(":") + 1);
  const passwords = [password, decodeLogin(password)].filter(({ length }) => length >= PASSWORD_LENGTH);
  return [`${login}@`, `${decodeLogin(login)}@`, basicCredentials(login), ...passwords];
}

function secretsIn(name: string, value: string): string[] {
  if (/(?:^|_)proxy$/i.test(name)) return proxySecrets(value);
  return secrecyOf(name) && value.length >= SECRET_LENGTH ? [value] : [];
}

/** Hides the secrets of an environment, such as the model's key, which the server would not recognise. */
export function maskerOf(env: NodeJS.ProcessEnv): (text: string) => string {
  const secrets = Object.entries(env)
    .flatMap(([name, value = ""]) => secretsIn(name, value).map((value) => ({ name, value })))
    // A tool's arguments are shown as JSON.
    .flatMap(({ name, value }) => [value, JSON.stringify(value).slice(1, -1)].map((value) => ({ name, value })))
    .sort((a, b) => b.value.length - a.value.length);
  return (text) => secrets.reduce((masked, { name, value }) => masked.replaceAll(value, () => `[${name}]`), text);
}
