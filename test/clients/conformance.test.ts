import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { listen } from "../../src/server/http/listen.ts";
import { test } from "./support/stage.ts";

/** The others need a session id, a capability besides tools, or the suite's own sample tools. */
const SCENARIOS = [
  ["server-initialize", "2025-11-25"],
  ["ping", "2025-11-25"],
  ["tools-list", "2025-06-18"],
  ["tools-list", "2025-11-25"],
  ["tools-list", "2026-07-28"],
  ["server-sse-multiple-streams", "2026-07-28"],
  ["dns-rebinding-protection", "2025-11-25"],
  ["dns-rebinding-protection", "2026-07-28"],
  ["server-stateless", "2026-07-28"],
  ["caching", "2026-07-28"],
  ["http-header-validation", "2026-07-28"],
  ["input-required-result-unsupported-methods", "2026-07-28"],
];

/** Checks within those scenarios that ask for such things too. Any other failure or warning fails the test. */
const NOT_APPLICABLE = {
  // These call the suite's sample tool that needs sampling.
  "server-stateless": ["sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400"],
  caching: ["prompts-list", "resources-list", "resources-templates-list"].map(
    (list) => `sep-2549-${list}-caching-hints`,
  ),
};

/** The suite cannot send a key. This adds one, and passes on all else as it came, the Host header too. */
async function withKey({ url, key }: { url: string; key: string }): Promise<string> {
  const proxy = await listen(
    (incoming, outgoing) => {
      const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${key}`];
      const forwarded = request(url + incoming.url, { method: incoming.method, headers }, (answer) => {
        outgoing.writeHead(answer.statusCode, answer.rawHeaders).flushHeaders();
        answer.pipe(outgoing);
      });
      incoming.pipe(forwarded).on("error", () => outgoing.destroy());
      outgoing.on("close", () => forwarded.destroy());
    },
    "127.0.0.1",
    0,
  );
  onTestFinished(() => proxy.close());
  return `http://localhost:${proxy.port}/api/mcp`;
}

test.for(SCENARIOS)(
  "the MCP conformance scenario %s passes in revision %s",
  async ([scenario, revision], { team, machine }) => {
    const url = await withKey(await team.agent("admin"));
    const results = join(machine.home, "results");
    const suite = machine.start("conformance", [
      "server",
      "--url",
      url,
      "--scenario",
      scenario,
      "--spec-version",
      revision,
      "-o",
      results,
    ]);
    await suite.exited;
    const [run] = readdirSync(results);
    const checks = JSON.parse(readFileSync(join(results, run, "checks.json"), "utf8"));
    const idsOf = (...statuses: string[]) =>
      checks.filter(({ status }) => statuses.includes(status)).map(({ id }) => id);
    expect(idsOf("FAILURE", "WARNING"), suite.output()).toEqual(NOT_APPLICABLE[scenario] ?? []);
    expect(idsOf("SUCCESS")).not.toEqual([]);
  },
);
