import { BlockList, isIP } from "node:net";
import { homedir } from "node:os";
import type { LevelWithSilent } from "pino";
import type { DatabaseLocation } from "../db/database.ts";
import { expandPath } from "../expand-path.ts";
import type { Login } from "../features/accounts/default-user.ts";
import { isPasswordHash, type SuperAdmin } from "../features/accounts/secrets.ts";
import { isEmail } from "../features/accounts/users.ts";
import { StartupError } from "../startup-error.ts";
import { DEFAULT_DATA_DIR, DEFAULT_HOSTNAME, DEFAULT_PORT } from "./defaults.ts";

export interface ServerFlags {
  port?: string;
  dataDir?: string;
  hostname?: string;
}

export interface Config {
  /** 0 lets the system pick. */
  port: number;
  hostname: string;
  /** What the banner calls this machine, if not localhost. */
  localName?: string;
  dataDir: string;
  database: DatabaseLocation;
  /** May hold a password. */
  redisUrl: string | undefined;
  publicUrl: URL | undefined;
  trustProxy: number;
  defaultUser: Login;
  superAdmin: SuperAdmin | undefined;
  metricsToken: string | undefined;
  log: { level: LevelWithSilent; pretty: boolean };
}

type Environment = Record<string, string | undefined>;

/** A value, with the name that the operator gave it under. */
interface Setting {
  name: string;
  value: string;
}

const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"] as const;

/** A flag beats its variable, and a blank variable counts as unset. Throws a `StartupError` for a bad value. */
export function readConfig(flags: ServerFlags, env: Environment, isTerminal: boolean): Config {
  const port = flag("--port", flags.port) ?? variable(env, "PORT");
  const hostname = flag("--hostname", flags.hostname) ?? variable(env, "CHORUS_HOSTNAME");
  const dataDir = expandPath(
    (flag("--data-dir", flags.dataDir) ?? variable(env, "CHORUS_DATA_DIR"))?.value ?? DEFAULT_DATA_DIR,
    homedir(),
  );
  const url = readDatabaseUrl(env);
  const publicUrl = variable(env, "CHORUS_PUBLIC_URL");
  const proxies = variable(env, "CHORUS_TRUST_PROXY");
  const email = variable(env, "DEFAULT_USER");
  const generate = variable(env, "CHORUS_GENERATE_PASSWORD");
  const level = variable(env, "LOG_LEVEL");
  const pretty = variable(env, "LOG_PRETTY");

  return {
    port: port ? toPort(port) : DEFAULT_PORT,
    hostname: hostname?.value.replace(/^\[(.*)\]$/, "$1") ?? DEFAULT_HOSTNAME,
    dataDir,
    database: url ? { url } : { dataDir },
    redisUrl: readRedisUrl(env),
    publicUrl: publicUrl && toOrigin(publicUrl),
    trustProxy: proxies ? toProxyCount(proxies) : 0,
    defaultUser: {
      email: email && toEmail(email),
      password: env.DEFAULT_PASSWORD || undefined,
      generatePassword: generate && toBoolean(generate),
    },
    superAdmin: readSuperAdmin(env),
    metricsToken: variable(env, "CHORUS_METRICS_TOKEN")?.value,
    log: { level: level ? toLogLevel(level) : "info", pretty: pretty ? toBoolean(pretty) : isTerminal },
  };
}

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/** Why other machines can reach this server, or undefined when they cannot. */
export function exposureOf({ hostname, publicUrl }: Config): string | undefined {
  const isLoopback =
    hostname.toLowerCase() === "localhost" || LOOPBACK.check(hostname, isIP(hostname) === 6 ? "ipv6" : "ipv4");
  if (!isLoopback) return `it would listen on ${hostname}`;
  return publicUrl && "CHORUS_PUBLIC_URL is set";
}

function flag(name: string, value: string | undefined): Setting | undefined {
  if (value?.trim() === "") throw new StartupError(`${name} is empty. Give it a value, or leave it out.`);
  return value === undefined ? undefined : { name, value };
}

function variable(env: Environment, name: string): Setting | undefined {
  const value = env[name]?.trim();
  return value ? { name, value } : undefined;
}

function refuse({ name, value }: Setting, expected: string): never {
  throw new StartupError(`${name} must be ${expected}, not "${value}".`);
}

function toPort(setting: Setting): number {
  const port = Number(setting.value);
  return /^\d+$/.test(setting.value) && port <= 65535 ? port : refuse(setting, "a port number from 0 to 65535");
}

function toProxyCount(setting: Setting): number {
  return /^\d{1,2}$/.test(setting.value)
    ? Number(setting.value)
    : refuse(setting, "the number of proxies in front of Chorus, such as 1");
}

function toEmail(setting: Setting): string {
  return isEmail(setting.value) ? setting.value : refuse(setting, "an email address");
}

function toLogLevel(setting: Setting): LevelWithSilent {
  const level = LOG_LEVELS.find((level) => level === setting.value.toLowerCase());
  return level ?? refuse(setting, `one of ${LOG_LEVELS.join(", ")}`);
}

function toBoolean(setting: Setting): boolean {
  if (/^(true|1|yes|on)$/i.test(setting.value)) return true;
  return /^(false|0|no|off)$/i.test(setting.value) ? false : refuse(setting, "true or false");
}

// The refusals below never repeat the value: a URL can hold a password.

function toOrigin({ name, value }: Setting): URL {
  const url = URL.parse(value);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw new StartupError(`${name} must be an origin such as https://chorus.example.com, with no path or credentials.`);
}

function readSuperAdmin(env: Environment): SuperAdmin | undefined {
  const [email, hash] = [variable(env, "SUPER_ADMIN_EMAIL"), variable(env, "SUPER_ADMIN_PASSWORD_HASH")];
  if (!email && !hash) return undefined;
  if (!email) throw new StartupError("SUPER_ADMIN_PASSWORD_HASH is set, so SUPER_ADMIN_EMAIL must be too.");
  if (hash && isPasswordHash(hash.value)) return { email: toEmail(email), passwordHash: hash.value };
  throw new StartupError(
    "With SUPER_ADMIN_EMAIL, SUPER_ADMIN_PASSWORD_HASH must be the whole line that `chorus hash-password` prints, " +
      'which starts with "scrypt:".',
  );
}

function readRedisUrl(env: Environment): string | undefined {
  const url = variable(env, "REDIS_URL")?.value;
  if (!url) return assembleRedisUrl(env);
  if (/^rediss?:\/\//.test(url) && URL.canParse(url)) return url;
  throw new StartupError(
    "REDIS_URL must look like redis://user:password@host:6379, or rediss:// for TLS. " +
      "Percent-encode any /, ? or # in the password, or set REDIS_HOST and REDIS_PASSWORD instead.",
  );
}

function assembleRedisUrl(env: Environment): string | undefined {
  const host = variable(env, "REDIS_HOST")?.value;
  if (!host) return undefined;
  const tls = variable(env, "REDIS_TLS");
  const user = variable(env, "REDIS_USERNAME")?.value;
  const password = env.REDIS_PASSWORD || undefined;
  const credentials = user || password ? credentialsOf(user ?? "default", password) : "";
  const address = addressOf(host, variable(env, "REDIS_PORT"), 6379);
  return `${tls && toBoolean(tls) ? "rediss" : "redis"}://${credentials}${address}`;
}

function credentialsOf(user: string, password = ""): string {
  return `${encodeURIComponent(user)}:${encodeURIComponent(password)}@`;
}

function addressOf(host: string, port: Setting | undefined, defaultPort: number): string {
  return `${isIP(host) === 6 ? `[${host}]` : encodeURIComponent(host)}:${port ? toPort(port) : defaultPort}`;
}

function readDatabaseUrl(env: Environment): string | undefined {
  const url = variable(env, "DATABASE_URL")?.value;
  if (!url) return assembleDatabaseUrl(env);
  if (/^postgres(ql)?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new StartupError(
    "DATABASE_URL must look like postgres://user:password@host:5432/database. " +
      "Percent-encode any /, ? or # in the password, or set DB_HOST, DB_USERNAME, DB_PASSWORD and DB_NAME instead.",
  );
}

/** Half a description is refused: falling back to the embedded database would put the data in the wrong place. */
function assembleDatabaseUrl(env: Environment): string | undefined {
  const required = ["DB_HOST", "DB_USERNAME", "DB_NAME"];
  const given = [...required, "DB_PORT", "DB_PASSWORD"].filter((name) => variable(env, name));
  if (given.length === 0) return undefined;

  const missing = required.filter((name) => !given.includes(name));
  if (missing.length > 0) {
    throw new StartupError(
      `To use a PostgreSQL server, also set ${missing.join(", ")}. For the embedded database, unset ${given.join(", ")}.`,
    );
  }

  const [host = "", user = "", database = ""] = required.map((name) => variable(env, name)?.value);
  const address = addressOf(host, variable(env, "DB_PORT"), 5432);
  return `postgres://${credentialsOf(user, env.DB_PASSWORD)}${address}/${encodeURI(database)}`;
}
