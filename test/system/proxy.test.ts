import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, vi } from "vitest";
import { listTools } from "../../src/client/tools.ts";
import { Relay } from "../../src/daemon/clients/relay.ts";
import { exchange } from "../../src/daemon/forges/http.ts";
import { problemWith } from "../../src/features/accounts/oidc.ts";
import { watch } from "../support/processes.ts";
import { gitPath, opensslPath } from "../support/programs.ts";
import { HOST, PASSWORD, silentProxy, startProxy } from "../support/proxy.ts";
import { runChorus } from "../support/server-process.ts";
import { serving } from "./commands.ts";
import { conversationOf } from "./daemon/conversation.ts";
import { QUICKLY } from "./daemon/machine.ts";
import { openShop } from "./daemon/shop.ts";
import { test } from "./plugins/support.ts";

const CHORUS_URL = `https://${HOST}`;
const THE_PASSWORD = /p(?:@|%40)ss|bGVhZDpw/;

/** Runs a command that makes one call, and checks that it does not print the password. */
async function call(key: string, env: Record<string, string | undefined>) {
  const args = ["mcp", "call", "chorus_list_projects"];
  const run = await runChorus({ args, env: { CHORUS_URL, CHORUS_API_KEY: key, ...env } });
  expect(run.output).not.toMatch(THE_PASSWORD);
  return run;
}

describe.skipIf(!opensslPath || !gitPath || process.platform === "win32")("behind a company's proxy", () => {
  test("a command tunnels HTTPS, hands plain HTTP over, and reaches loopback directly", async ({ team }) => {
    const [{ key }, proxy] = [await team.agent(), await startProxy(team.url)];
    const secure = await startProxy(team.url, { scheme: "https" });
    const runs = await Promise.all([
      call(key, { ...proxy.env, DEBUG: "*" }),
      call(key, { http_proxy: proxy.address, CHORUS_URL: `http://${HOST}:8637` }),
      call(key, { ...proxy.env, CHORUS_URL: team.url }),
      call(key, secure.env),
    ]);
    for (const { output } of runs) expect(output).toContain(team.projectUuid);
    expect(new Set(proxy.requests)).toEqual(new Set([`CONNECT ${HOST}:443`, `POST http://${HOST}:8637/api/mcp`]));
  });

  test("a failure names the proxy or the certificate, and the remedy", async ({ team }) => {
    const [{ key }, proxy] = [await team.agent(), await startProxy(team.url)];
    const named = `the proxy ${proxy.origin} in`;
    async function fails(env: Record<string, string | undefined>, words: string) {
      expect(await call(key, { ...proxy.env, ...env })).toMatchObject({
        code: 2,
        output: expect.stringContaining(words),
      });
    }
    await Promise.all([
      fails({ HTTPS_PROXY: proxy.origin }, `${named} HTTPS_PROXY answered 407). It wants a user and password`),
      fails(
        { HTTP_PROXY: proxy.address.replace("lead", "other"), CHORUS_URL: `http://${HOST}` },
        `${named} HTTP_PROXY answered 407). Check the user and password`,
      ),
      fails(
        { CHORUS_URL: "https://other.invalid" },
        "403). Have the proxy allow this address, or add other.invalid to",
      ),
      fails({ CHORUS_URL: "http://other.invalid" }, `${named} HTTP_PROXY answered 403`),
      fails(
        { HTTPS_PROXY: proxy.address.replace("http", "socks5") },
        "a SOCKS proxy, which Chorus cannot use). Set it",
      ),
      fails({ NODE_EXTRA_CA_CERTS: undefined }, "own certificate authority, set NODE_EXTRA_CA_CERTS"),
    ]);
    proxy.stop();
    await fails({}, `${named} HTTPS_PROXY does not answer: ECONNREFUSED). Check that the proxy is running`);
  });

  test("a hook checks in through it, and without one never reads the library", async ({ team, home }) => {
    const [{ key }, proxy] = [await team.agent("developer", "Behind"), await startProxy(team.url)];
    const plugin = join(home.path, ".claude/skills/chorus");
    async function sessionStart(env: object): Promise<string> {
      const hook = watch(spawn(process.execPath, [join(plugin, "hook.cjs")], { env: { HOME: home.path, ...env } }));
      hook.child.stdin.end(JSON.stringify({ hook_event_name: "SessionStart", session_id: "one", cwd: home.path }));
      await hook.exited;
      return hook.output();
    }
    await home.install("claude-code", { url: CHORUS_URL, key }, proxy.env);
    expect(await sessionStart(proxy.env)).toContain("Behind");

    // A proxy that takes the connection and says nothing must not hold up the client.
    const silent = await silentProxy();
    expect(await sessionStart({ HTTPS_PROXY: silent })).toContain(`s through the proxy ${silent} in HTTPS_PROXY.`);

    // In OpenCode, Bun would try to download a package that the bundle names.
    expect(home.read(".claude/skills/chorus/proxy-agents.cjs")).not.toMatch(/\("(?:supports-color|kerberos)"\)/);
    rmSync(join(plugin, "proxy-agents.cjs"));
    expect(home.read(".claude/skills/chorus/hook.cjs")).not.toContain("Proxy-Connection");
    expect(await sessionStart({ CHORUS_URL: team.url, CHORUS_API_KEY: key })).toContain("Behind");
  });

  test("a daemon works through it, outlasts its refusals, and tells nobody its password", async ({ team }) => {
    const proxy = await startProxy(team.url);
    const shop = await openShop({ ...team, url: CHORUS_URL }, { "README.md": "# Shop\n" }, "pm");
    const { agent, machine, projectUuid } = shop;
    const { uuid: ideaUuid } = await team.lead.api.createIdea({ projectUuid, title: "Export" });
    const talk = conversationOf(team, agent.uuid, ideaUuid);

    proxy.refusal = 403;
    const daemon = shop.daemon({ env: proxy.env });
    await daemon.printed(/the proxy \S+ in HTTPS_PROXY answered 403/);
    proxy.refusal = undefined;
    await talk.instruct("Go");
    const run = await shop.next();

    expect(await run.text("chorus_list_projects")).toContain(projectUuid);
    await run.say(`I go through ${run.env.HTTPS_PROXY} with ${PASSWORD}.`);
    run.end();
    expect((await talk.ended(1)).status).toBe("ended");
    const transcript = JSON.stringify(await talk.output());
    expect(transcript).toContain("I go through");
    expect(transcript + daemon.output()).not.toMatch(THE_PASSWORD);

    const env = { ...proxy.env, PATH: machine.bin, CHORUS_URL, CHORUS_API_KEY: agent.key };
    const doctor = await runChorus({ args: ["doctor", "--no-checks"], cwd: machine.repository, env });
    expect(doctor.output).toContain(`${CHORUS_URL} is reached through the proxy ${proxy.origin} in HTTPS_PROXY.`);
  });

  test("the relay repeats a call only while it is certain that the call has not run", async ({ team }) => {
    const [{ key }, proxy] = [await team.agent(), await startProxy(team.url)];
    vi.stubEnv("HTTP_PROXY", proxy.address);
    vi.stubEnv("HTTPS_PROXY", proxy.address);
    async function callThroughRelay(url: string) {
      const relay = new Relay({ url, key }, randomUUID(), undefined);
      const { origin } = new URL(await relay.open());
      onTestFinished(() => relay.close());
      return { relay, answer: listTools({ url: origin, key }).catch((error) => error.message) };
    }

    proxy.stop();
    const waiting = await callThroughRelay(`http://${HOST}`);
    await expect.poll(() => waiting.relay.failure?.message, QUICKLY).toContain("HTTP_PROXY does not answer");
    await proxy.start();
    expect(await waiting.answer).toContainEqual(expect.objectContaining({ name: "chorus_checkin" }));

    // Without a tunnel, the proxy may have passed the call on before it failed.
    proxy.refusal = 502;
    expect(await (await callThroughRelay(`http://${HOST}`)).answer).toContain("HTTP_PROXY answered 502");
    expect(proxy.requests).toHaveLength(2);

    const tunnelled = await callThroughRelay(CHORUS_URL);
    await expect.poll(() => proxy.requests.length, QUICKLY).toBeGreaterThan(3);
    proxy.refusal = 403;
    expect(await tunnelled.answer).toContain("HTTPS_PROXY answered 403");
  });

  test("single sign-on asks its provider through it", async ({ team }) => {
    const proxy = await startProxy(team.url);
    vi.stubEnv("HTTPS_PROXY", proxy.origin);
    expect(await problemWith({ oidcIssuer: CHORUS_URL, oidcClientId: "chorus" })).toBe(
      `the proxy ${proxy.origin} in HTTPS_PROXY answered 407`,
    );
  });

  test("a forge's API is reached through it, and the forge's own refusal stays the forge's", async () => {
    const forge = await serving(async (request) =>
      request.method === "GET"
        ? new Response(null, { status: 304, headers: { etag: "same" } })
        : Response.json({ sent: await request.json() }, { status: 403 }),
    );
    const proxy = await startProxy(forge);
    vi.stubEnv("HTTP_PROXY", proxy.address);
    const ask = (message = {}) => exchange(`http://${HOST}/api/v1/pulls`, message, new AbortController().signal);

    expect(await ask({ method: "POST", body: '"é"' })).toMatchObject({ status: 403, json: { sent: "é" } });
    expect((await ask()).headers.get("etag")).toBe("same");
    proxy.refusal = 403;
    await expect(ask()).rejects.toThrow(`Cannot reach ${HOST} (the proxy ${proxy.origin} in HTTP_PROXY answered 403).`);
  });
});
