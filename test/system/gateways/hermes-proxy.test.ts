import { describe, expect } from "vitest";
import { nameOf, proxyFor } from "../../../src/network/proxy.ts";
import { opensslPath, pythonPath } from "../../support/programs.ts";
import { HOST, PASSWORD, startProxy } from "../../support/proxy.ts";
import { test, type World } from "../../support/world.ts";
import { serve } from "./gateway.ts";
import { hermes } from "./hermes.ts";

async function network(world: World, scheme?: string) {
  const [server, agent] = await Promise.all([serve(world), world.agent()]);
  const proxy = await startProxy(server.url, { scheme });
  const env = { HTTPS_PROXY: proxy.address, HTTP_PROXY: proxy.address, SSL_CERT_FILE: proxy.certificateFile };
  const load = (url: string, more: object = {}) => hermes({ agent: { ...agent, url }, env: { ...env, ...more } });
  async function checkIn(url: string, more?: object) {
    const gateway = await load(url, more);
    return gateway.prompt(gateway.open());
  }
  return { server, agent, proxy, load, checkIn };
}

describe.skipIf(!pythonPath || !opensslPath)("Hermes behind a proxy", () => {
  test.for([
    { proxyScheme: "http", scheme: "http", request: `POST http://${HOST}/api/mcp` },
    { proxyScheme: "http", scheme: "https", request: `CONNECT ${HOST}:443` },
    { proxyScheme: "https", scheme: "https", request: `CONNECT ${HOST}:443` },
  ])("checks in and is woken over $scheme, through an $proxyScheme proxy", async (way, { world }) => {
    const { agent, proxy, load } = await network(world, way.proxyScheme);
    const gateway = await load(`${way.scheme}://${HOST}`);

    expect(await gateway.prompt(gateway.open())).toContain("You are checked in");
    expect(proxy.requests).toEqual([way.request]);

    await gateway.start();
    // The check-in, the registration, the first look for a turn, and the stream.
    await expect.poll(() => proxy.requests.length).toBeGreaterThanOrEqual(4);
    const task = { entityType: "task", entityUuid: await world.task() };
    await world.lead.api.instructAgent({ agentUuid: agent.uuid, ...task, text: "Work." });
    await expect.poll(() => gateway.runs, { timeout: 15_000 }).toHaveLength(1);
    await gateway.stop();
  });

  test("a failure names the proxy and the remedy, and never the password", async ({ world }) => {
    const { proxy, checkIn } = await network(world);
    const failures = [
      [{ HTTPS_PROXY: proxy.origin }, `${proxy.origin} in HTTPS_PROXY answered 407.*Put the user and password`],
      [{ SSL_CERT_FILE: "" }, "is not trusted.*SSL_CERT_FILE"],
      [{ https_proxy: `socks5://lead:${PASSWORD}@127.0.0.1:1` }, "https_proxy is not the address of an HTTP proxy"],
    ] as const;

    const contexts = [];
    for (const [env, cause] of failures) {
      contexts.push(await checkIn(`https://${HOST}`, env));
      expect(contexts.at(-1)).toMatch(new RegExp(`The check-in failed: .*${cause}`));
    }
    proxy.refusal = 403;
    contexts.push(await checkIn(`http://${HOST}`));
    expect(contexts.at(-1)).toContain(`add ${HOST} to NO_PROXY`);
    for (const password of [PASSWORD, encodeURIComponent(PASSWORD)]) expect(contexts.join()).not.toContain(password);
  });

  test("a server on this machine is reached directly", async ({ world }) => {
    const { server, proxy, checkIn } = await network(world);

    expect(await checkIn(server.url)).toContain("You are checked in");
    expect(proxy.requests).toEqual([]);
  });

  test("it chooses the proxy that the chorus command would", async ({ world }) => {
    const gateway = await hermes({ agent: { ...(await world.agent()), url: `http://${HOST}` } });
    const urls = [
      ...["localhost", "a.localhost", "127.8.0.1", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0", "[::]"],
      ...["example.com", "a.Example.com:8443", "notexample.com", "10.1.2.3", "10.2.0.1:8443", "[fd00::1]"],
    ].flatMap((host) => [`http://${host}`, `https://${host}`]);
    const exemptions = ["*", "example.com", ".EXAMPLE.com", "*.example.com", "example.com:8443", "example.com:443"];
    exemptions.push("x, 10.1.0.0/16 fd00::/8", "10.2.0.1:8443,[fd00::1]", "2.3", "10.0.0.0/99");
    const addresses = ["", "p:3128", "http://u:p%40%@p:3128/", "HTTPS://u@p", "p", "http://p/x", "socks5://p:1"];
    const envs = [
      ...exemptions.map((NO_PROXY) => ({ HTTP_PROXY: "http://a:1", HTTPS_PROXY: "http://b:2", NO_PROXY })),
      ...addresses.map((https_proxy) => ({ https_proxy, HTTPS_PROXY: "http://b:2", ALL_PROXY: "http://c:3" })),
      { http_proxy: "http://a:1", no_proxy: "example.com", NO_PROXY: "*" },
    ];
    function choiceOf(url: string, env: NodeJS.ProcessEnv) {
      try {
        const proxy = proxyFor(new URL(url), env);
        return proxy ? [nameOf(proxy), proxy.authorization ?? null] : null;
      } catch {
        return "miswritten";
      }
    }

    for (const env of envs)
      expect(await gateway.send("proxies", { urls, env }), JSON.stringify(env)).toEqual(
        urls.map((url) => choiceOf(url, env)),
      );
  });
});
