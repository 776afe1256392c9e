import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { ENDED_WELL, startDaemon, talkTo, tokensOf } from "./support/daemon.ts";
import { costOf, PRICE } from "./support/dialects.ts";
import { DRIVERS } from "./support/drivers.ts";
import type { Machine } from "./support/machine.ts";
import { BAD_REQUEST, Refusal, TOO_LONG } from "./support/model.ts";
import { test } from "./support/stage.ts";

interface Client {
  /** What its provider answers once a plan's allowance is used up. `resetsAt` is in seconds since 1970. */
  usageLimit(resetsAt: number): Refusal;
  /** Whether the client passes on when that limit ends. */
  namesReset: boolean;
  overflow: Refusal;
  /** Makes it a user with a plan, and a model with a price. */
  prepare?(machine: Machine): void;
  reportsMoney?: boolean;
}

const CLIENTS: Record<string, Client> = {
  "claude-code": {
    usageLimit: (resetsAt) =>
      new Refusal(
        429,
        { type: "rate_limit_error", message: "This request would exceed your account's rate limit." },
        {
          "anthropic-ratelimit-unified-status": "rejected",
          "anthropic-ratelimit-unified-reset": resetsAt,
          "anthropic-ratelimit-unified-representative-claim": "five_hour",
        },
      ),
    namesReset: true,
    overflow: new Refusal(400, {
      type: "invalid_request_error",
      message: "prompt is too long: 250000 tokens > 200000 maximum",
    }),
    prepare: ({ env }) =>
      Object.assign(env, {
        ANTHROPIC_API_KEY: undefined,
        CLAUDE_CODE_OAUTH_TOKEN: "dummy",
        ANTHROPIC_MODEL: "claude-sonnet-4-6",
      }),
    reportsMoney: true,
  },
  codex: {
    usageLimit: (resets_at) =>
      new Refusal(429, { type: "usage_limit_reached", message: "The usage limit has been reached", resets_at }),
    namesReset: true,
    overflow: TOO_LONG,
  },
  opencode: {
    usageLimit: (resetsAt) =>
      new Refusal(
        429,
        { type: "rate_limit_error", message: "Rate limit reached." },
        { "retry-after": Math.ceil(resetsAt - Date.now() / 1000) },
      ),
    namesReset: false,
    overflow: TOO_LONG,
    prepare({ home, write }) {
      const path = ".config/opencode/opencode.json";
      const config = JSON.parse(readFileSync(join(home, path), "utf8"));
      config.provider.mock.models.m.cost = PRICE;
      write(path, config);
    },
    reportsMoney: true,
  },
};

const LIST = { tool: "chorus_list_projects" };

describe.each(Object.entries(CLIENTS))("a night with %s", (backend, client) => {
  const driver = DRIVERS.find((each) => each.client === backend);

  async function begin({ team, model, machine }, { prepares = true } = {}) {
    driver.offline(machine, model);
    if (prepares) client.prepare?.(machine);
    const started = await startDaemon(team, machine, backend);
    return { ...started, talk: await talkTo(team, started.agent) };
  }

  function usageOf(replies: number) {
    const money = client.reportsMoney && { costUsd: expect.closeTo(costOf(replies), 6) };
    return { ...tokensOf(replies), cachedTokens: 0, ...money };
  }

  test("a usage limit holds the daemon, counts no failure, and the session then goes on", async ({
    team,
    model,
    machine,
  }) => {
    const { agent, daemon, startAnother, talk } = await begin({ team, model, machine });
    const resetsAt = Math.ceil(Date.now() / 1000) + 3600;
    let isLimited = true;
    const first = { tool: "chorus_get_idea", args: { ideaUuid: talk.ideaUuid } };
    model.script("FIRST", [first, () => (isLimited ? client.usageLimit(resetsAt) : "It is read.")]);
    model.script("SECOND", ["Nothing to do."]);

    await talk.instruct("FIRST");
    const limited = await talk.ended(1);
    expect(limited).toMatchObject({ reason: "usage_limit", usage: tokensOf(1) });
    // Codex names only the minute.
    const minutesOff = Math.abs(Date.parse(limited.heldUntil) / 1000 - resetsAt) / 60;
    expect(minutesOff < 2).toBe(client.namesReset);
    const other = await talkTo(team, agent);
    await other.instruct("SECOND");
    for (const each of [talk, other]) expect(await each.read()).toMatchObject({ state: "pending", pause: null });

    await daemon.end("SIGTERM");
    expect(model.requestsOf("SECOND")).toEqual([]);
    isLimited = false;
    await startAnother();
    expect([await talk.ended(2), await other.ended(1)]).toMatchObject([ENDED_WELL, ENDED_WELL]);
    // The second turn's first request has the result of the first turn's call.
    expect(model.requestsOf("FIRST").findLast(({ results }) => results.length === 0).text).toContain('"createdBy"');
  });

  test.for([
    [429, "rate_limit_error", "Too many requests. Retry after 10 seconds."],
    [529, "overloaded_error", "Overloaded"],
  ] as const)(
    "a %i that outlasts the client's own retries is waited out",
    async ([status, type, message], { team, model, machine }) => {
      // Its ten would take three minutes.
      machine.env.CLAUDE_CODE_MAX_RETRIES = "2";
      const { talk } = await begin({ team, model, machine }, { prepares: false });
      const refusal = new Refusal(status, { type, message });
      model.script("WAKE", [async () => ((await talk.turns()).length === 1 ? refusal : "It is done.")]);

      await talk.instruct("WAKE");

      expect([await talk.ended(1), await talk.ended(2)]).toMatchObject([{ reason: "usage_limit" }, ENDED_WELL]);
      expect(await talk.output()).toContainEqual(expect.objectContaining({ type: "text", text: "It is done." }));
    },
  );

  test("each turn of a session costs only its own, also one that fails or is interrupted", async ({
    team,
    model,
    machine,
  }) => {
    const { talk } = await begin({ team, model, machine });
    model.script("FIRST", [LIST, LIST, "It is listed."]);
    model.script("FAILS", [LIST, new Refusal(404, { type: "not_found_error", message: "No such model." })]);
    model.script("HANGS", [LIST, LIST, () => new Promise(() => {})]);
    model.script("LAST", ["Nothing to do."]);

    await talk.instruct("FIRST");
    await talk.ended(1);
    await talk.instruct("FAILS");
    await talk.ended(2);
    await talk.instruct("HANGS");
    await expect.poll(() => model.requestsOf("HANGS")).toHaveLength(3);
    await talk.interrupt();
    await talk.ended(3);
    await talk.instruct("LAST");
    await talk.ended(4);

    expect((await talk.turns()).map(({ reason, usage }) => [reason, usage])).toEqual([
      [null, usageOf(3)],
      ["failed", usageOf(1)],
      ["person", usageOf(2)],
      [null, usageOf(1)],
    ]);
  });

  test("a turn costs what its subagents used too, also one that is interrupted", async ({ team, model, machine }) => {
    const { talk } = await begin({ team, model, machine });
    model.script("FIRST", [...driver.subagents(["ONE", "TWO"]), "They are done."]);
    model.script("ONE", [LIST, "It is listed."]);
    model.script("TWO", ["Nothing to do."]);
    model.script("SECOND", driver.subagents(["HANGS"]));
    model.script("HANGS", [LIST, LIST, () => new Promise(() => {})]);
    model.script("LAST", ["Nothing to do."]);
    const asked = (...markers: string[]) => markers.flatMap((marker) => model.requestsOf(marker)).length;

    await talk.instruct("FIRST");
    await talk.ended(1);
    await talk.instruct("SECOND");
    await expect.poll(() => asked("HANGS")).toBe(3);
    await talk.interrupt();
    await talk.ended(2);
    await talk.instruct("LAST");
    await talk.ended(3);

    expect((await talk.turns()).map(({ usage }) => usage)).toEqual([
      usageOf(asked("FIRST") + 3),
      // OpenCode itself has no tokens for a step that is cut short while its tool runs.
      usageOf((backend === "opencode" ? 0 : asked("SECOND")) + 2),
      usageOf(1),
    ]);
  });

  test.for([
    ["is refused with a 400", BAD_REQUEST],
    ["has overflowed", client.overflow],
  ] as const)("a session that %s is replaced within the turn", async ([, refusal], { team, model, machine }) => {
    const { talk } = await begin({ team, model, machine });
    model.script("FIRST", ["Words of the old session."]);
    model.script("SECOND", [({ text }) => (text.includes("none of its history") ? "It is done." : refusal)]);

    await talk.instruct("FIRST");
    await talk.ended(1);
    await talk.instruct("SECOND");

    expect(await talk.ended(2)).toMatchObject(ENDED_WELL);
    const requests = model.requestsOf("SECOND");
    expect([requests[0], requests.at(-1)].map(({ text }) => text.includes("the old session"))).toEqual([true, false]);
  });

  test.runIf(client.reportsMoney)("a budget in money stops a turn midway", async ({ team, model, machine }) => {
    const { agent, talk } = await begin({ team, model, machine });
    await team.lead.api.setWakeSettings({ agentUuid: agent.uuid, dailyUsdBudget: 0.01 });
    model.script("SPENDS", Array(200).fill(LIST));

    await talk.instruct("SPENDS");

    const { reason, usage } = await talk.ended(1);
    expect([reason, usage.costUsd >= 0.01]).toEqual(["token_budget", true]);
    expect(model.requests.length).toBeLessThan(100);
  });
});
