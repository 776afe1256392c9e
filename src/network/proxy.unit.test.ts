import { expect, test } from "vitest";
import { clientEnvironment, maskerOf } from "../daemon/clients/environment.ts";
import { sandboxEnvironment } from "../daemon/sandbox/environment.ts";
import { proxyFor } from "./proxy.ts";

const PROXY = "http://proxy.invalid:3128";
const BOTH = { HTTPS_PROXY: PROXY, HTTP_PROXY: PROXY };
const originFor = (url: string, env: NodeJS.ProcessEnv) => proxyFor(new URL(url), env)?.origin;

test("each scheme has its own variable, lower case wins, and an empty one is unset", () => {
  expect(originFor("https://a.invalid", { HTTP_PROXY: PROXY })).toBeUndefined();
  expect(originFor("http://a.invalid", { HTTPS_PROXY: PROXY })).toBeUndefined();
  expect(originFor("http://a.invalid", { http_proxy: PROXY, HTTP_PROXY: "http://other.invalid" })).toBe(PROXY);
  expect(originFor("https://a.invalid", { https_proxy: " ", HTTPS_PROXY: PROXY })).toBe(PROXY);
  expect(originFor("https://a.invalid", { ...BOTH, no_proxy: "", NO_PROXY: "a.invalid" })).toBeUndefined();
});

test.for(["localhost", "LOCALHOST.", "app.localhost", "127.8.0.1", "127.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"])(
  "%s is this machine, whatever the variables say",
  (host) => {
    expect(originFor(`http://${host}:8637`, BOTH)).toBeUndefined();
    expect(originFor(`https://${host}`, { HTTPS_PROXY: "socks5://proxy.invalid" })).toBeUndefined();
  },
);

test.for([
  ["*", "a.invalid", true],
  ["b.invalid, A.invalid c.invalid", "a.invalid", true],
  ["a.invalid", "deep.sub.a.invalid.", true],
  [".a.invalid", "a.invalid", true],
  ["*.a.invalid", "sub.a.invalid", true],
  ["a.invalid", "nota.invalid", false],
  ["a.invalid:443", "a.invalid", true],
  ["a.invalid:443", "a.invalid:8443", false],
  ["192.0.2.0/24", "192.0.2.7", true],
  ["192.0.2.0/29,2.9,192.0.2.0/,192.0.2.0/99,::/0", "192.0.2.9", false],
  ["192.0.2.7", "192.0.2.7:8637", true],
  ["2001:db8::/32", "[2001:db8::1]", true],
  ["2001:db8:0::1", "[2001:db8::1]", true],
  ["[2001:db8::1]:8443", "[2001:db8::1]:8443", true],
  [",", "localhost.a.invalid", false],
  ["", "127.0.0.1.a.invalid", false],
] as const)("NO_PROXY=%s exempts %s: %s", ([NO_PROXY, host, isExempt]) => {
  expect(originFor(`https://${host}`, { ...BOTH, NO_PROXY })).toBe(isExempt ? undefined : PROXY);
});

test.for([
  ["lead:p%40ss@proxy.invalid:3128", "lead:p@ss"],
  ["http://lead:p@ss@proxy.invalid:3128/", "lead:p@ss"],
  ["http://CORP%5Clead:100%@proxy.invalid:3128", "CORP\\lead:100%"],
  ["http://token@proxy.invalid:3128", "token:"],
])("%s signs in as %s", ([HTTPS_PROXY, login]) => {
  expect(proxyFor(new URL("https://a.invalid"), { HTTPS_PROXY })).toEqual({
    origin: PROXY,
    variable: "HTTPS_PROXY",
    authorization: `Basic ${btoa(login)}`,
  });
});

test.for([
  ["socks5h://lead:secret@proxy.invalid:1080", "https_proxy names a SOCKS proxy, which Chorus cannot use"],
  ["lead:secret@proxy.invalid", "https_proxy is not the address of an HTTP proxy"],
  ["http://lead:123/secret@proxy.invalid:3128", "https_proxy is not the address of an HTTP proxy"],
  ["http://lead:se#cret@proxy.invalid:3128", "https_proxy is not the address of an HTTP proxy"],
])("%s is refused without being quoted", ([https_proxy, message]) => {
  expect(() => originFor("https://a.invalid", { https_proxy })).toThrow(expect.objectContaining({ message }));
});

test("a proxy's password is masked in each of its spellings, and a short one where it is a password", () => {
  const mask = maskerOf({ https_proxy: "http://lead:long%20enough@proxy.invalid", ALL_PROXY: "me:is@proxy.invalid:1" });
  expect(mask(`long enough, long%20enough, ${btoa("lead:long enough")}`)).toBe(
    "[https_proxy], [https_proxy], [https_proxy]",
  );
  expect(mask("It is me:is@proxy.invalid:1")).toBe("It is [ALL_PROXY]proxy.invalid:1");
});

test("a sandboxed command gets a proxy only if its address holds no password", () => {
  const own = { HTTPS_PROXY: "lead:secret@proxy.invalid:1", all_proxy: "http://a:b/secret@c", http_proxy: PROXY };
  const env = sandboxEnvironment(own, "/cache");
  expect(env.http_proxy).toBe(PROXY);
  expect(JSON.stringify(env)).not.toContain("secret");
});

test("a client keeps the user's exemptions, and reaches the relay directly", () => {
  const exempt = (own) => clientEnvironment(own, { url: "https://a.invalid", key: "cho_own" }, "/work").no_proxy;
  expect(exempt({ no_proxy: "", NO_PROXY: "a.invalid" })).toBe("a.invalid,127.0.0.1,localhost");
  expect(exempt({ NO_PROXY: "*" })).toBe("*");
});
