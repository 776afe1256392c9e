import { NetworkError } from "./errors.ts";

export interface HttpProxy {
  /** Without user and password. */
  origin: string;
  /** The variable that names it, in the letter case that was found. */
  variable: string;
  /** The value of `Proxy-Authorization`. */
  authorization?: string;
}

/** The hosts that mean this machine, as `URL` spells them. */
const THIS_MACHINE = /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f\w\w:\w+\])$/;

/** Lower case wins, as in curl. An empty variable counts as unset. */
function lookUp(env: NodeJS.ProcessEnv, name: string): { variable: string; value: string } | undefined {
  return [name, name.toUpperCase()]
    .map((variable) => ({ variable, value: env[variable]?.trim() ?? "" }))
    .find(({ value }) => value);
}

export function hasProxy(env: NodeJS.ProcessEnv): boolean {
  return Boolean(lookUp(env, "https_proxy") ?? lookUp(env, "http_proxy"));
}

/** The entries of NO_PROXY. */
export function exemptions(env: NodeJS.ProcessEnv): string[] {
  return lookUp(env, "no_proxy")?.value.match(/[^\s,]+/g) ?? [];
}

function isInRange(address: string, range: string): boolean {
  const { BlockList, isIP } = process.getBuiltinModule("node:net");
  const [first = "", bits] = range.split("/");
  const version = isIP(address);
  if (isIP(first) !== version) return false;
  const [family, allBits] = version === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  if (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= allBits)) return false;
  const list = new BlockList();
  list.addSubnet(first, Number(bits ?? allBits), family);
  return list.check(address, family);
}

/** By curl's rules, which no library has whole: a name covers its subdomains, and an address may be a range. */
function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  if (entry === "*") return true;
  const [, pattern = entry, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (onlyPort && onlyPort !== (port || (protocol === "https:" ? "443" : "80"))) return false;
  const bare = (host: string): string => host.toLowerCase().replace(/^\*?\.|\.$|[[\]]/g, "");
  if (/^(?:[\d.]+|\[.*\])$/.test(hostname)) return isInRange(bare(hostname), bare(pattern));
  return `.${bare(hostname)}`.endsWith(`.${bare(pattern)}`);
}

/** The user and password in a proxy's address, as they are written. It also finds them in a miswritten one. */
export function loginIn(address: string): string | undefined {
  return /^(?:\w+:\/\/)?(.+)@/s.exec(address.trim())?.[1];
}

/** Unlike `decodeURIComponent`, this leaves a stray percent sign as it is. */
export function decodeLogin(login: string): string {
  return process.getBuiltinModule("node:querystring").unescape(login);
}

export function basicCredentials(login: string): string {
  return Buffer.from(decodeLogin(login.includes(":") ? login : `${login}:`)).toString("base64");
}

function parse(variable: string, value: string): HttpProxy {
  // Like curl, take host:port for HTTP. With neither scheme nor port, programs disagree on which port is meant.
  const address = !value.includes("://") && /:\d+\/?$/.test(value) ? `http://${value}` : value;
  const url = URL.parse(address);
  // The value is never quoted: where it is miswritten, any part may be the password.
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname + url.search + url.hash !== "/")
    throw new NetworkError(
      /^socks\w*:/i.test(value)
        ? `${variable} names a SOCKS proxy, which Chorus cannot use`
        : `${variable} is not the address of an HTTP proxy`,
      "miswritten",
      "Set it to http://host:port or http://user:password@host:port, with the password percent-encoded, or add the host to NO_PROXY.",
    );
  const login = loginIn(address);
  return { origin: url.origin, variable, authorization: login && `Basic ${basicCredentials(login)}` };
}

/** The proxy that leads to `url`, or undefined to connect directly. Throws a `NetworkError` if it is miswritten. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv = process.env): HttpProxy | undefined {
  const found = lookUp(env, url.protocol === "https:" ? "https_proxy" : "http_proxy");
  if (!found || THIS_MACHINE.test(url.hostname) || exemptions(env).some((entry) => covers(entry, url)))
    return undefined;
  return parse(found.variable, found.value);
}

export function nameOf({ origin, variable }: HttpProxy): string {
  return `the proxy ${origin} in ${variable}`;
}

/** To follow "no answer": empty, or the words that name the proxy on the way. */
export function throughProxy(url: string): string {
  const proxy = proxyFor(new URL(url));
  return proxy ? ` through ${nameOf(proxy)}` : "";
}
