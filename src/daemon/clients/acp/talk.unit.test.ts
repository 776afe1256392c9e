import { createInterface } from "node:readline";
import { PassThrough, Readable, Writable } from "node:stream";
import { agent, ndJsonStream, RequestError } from "@agentclientprotocol/sdk/unstable";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { scratchDir } from "../../../../test/support/scratch.ts";
import { endOf } from "../../../host/failure.ts";
import { NO_USAGE } from "../backend.ts";
import { talk } from "./talk.ts";

const OPTIONS = ["allow_always", "allow_once", "reject_always", "reject_once"].map((kind) => ({
  kind,
  optionId: kind,
  name: kind,
}));
const COMMAND = { toolCallId: "1", kind: "execute", title: "rm -r ." };
const RESUME = { sessionId: "old", usage: { ...NO_USAGE, costUsd: 2 } };
const chunk = (text: string, messageId?: string) => ({
  sessionUpdate: "agent_message_chunk",
  content: { type: "text", text },
  messageId,
});

/** Starts a job with an agent in this process. Each handler gets the request and ways to speak, and answers it. */
function start(handlers: object = {}, job: object = {}, known: object = {}) {
  const requests: [string, object][] = [];
  const app = agent();
  const all = {
    initialize: () => ({ protocolVersion: 1, agentCapabilities: { mcpCapabilities: { http: true } } }),
    "session/new": () => ({ sessionId: "new" }),
    "session/prompt": ({ say }) => say("Done."),
    ...handlers,
  };
  const handle = async ({ method, params, client }) => {
    requests.push([method, params]);
    const { sessionId } = params;
    const update = (update: object) => client.notify("session/update", { sessionId, update });
    const ask = async (toolCall: object, options = OPTIONS) => {
      const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options });
      return outcome.optionId ?? outcome.outcome;
    };
    const answer = await all[method]?.({ ...params, update, ask, say: (text: string) => update(chunk(text)) });
    return method === "session/prompt" ? { stopReason: "end_turn", ...answer } : (answer ?? {});
  };
  app.onRequest("*", handle).onNotification("*", handle).onRequest("initialize", handle);
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  app.connect(ndJsonStream(Writable.toWeb(stdout), Readable.toWeb(stdin)));

  const output: { type: string; text: string }[] = [];
  const listener = { session: vi.fn(), usage: vi.fn(), limited: vi.fn(), output: (entry) => output.push(entry) };
  let reader: ReturnType<typeof talk>;
  const concluded = new Promise((resolve) => {
    reader = talk(
      { title: "Agent", signIn: "Run agent login.", ...known },
      { prompt: "Go", kind: "build", allow: "edits", env: {}, workplace: { cwd: scratchDir("acp") }, ...job },
      { ...listener, concluded: resolve, giveUp: resolve },
      { stdin, program: "agent" },
    );
  });
  createInterface({ input: stdout }).on("line", (line) => reader.event(JSON.parse(line)));
  return { reader, concluded, listener, output, requests };
}

async function run(...args: Parameters<typeof start>) {
  const { reader, concluded, output, requests, listener } = start(...args);
  const failure = await concluded;
  await reader.ended();
  return {
    end: failure ? endOf("Agent", failure) : { outcome: "done" },
    said: output.filter(({ type }) => type !== "notice"),
    notices: output.flatMap(({ type, text }) => (type === "notice" ? text : [])).join("\n"),
    methods: requests.map(([method]) => method),
    sent: Object.fromEntries(requests),
    listener,
  };
}

test("chunks become whole messages, and a call is shown once, with the input that came late", async () => {
  const { end, said } = await run({
    async "session/prompt"({ update }) {
      for (const part of [chunk("I lo", "a"), chunk("ok.", "a"), chunk("Now.", "b")]) await update(part);
      await update({ sessionUpdate: "tool_call", toolCallId: "1", title: "chorus_chorus_get_task" });
      const change = { sessionUpdate: "tool_call_update", toolCallId: "1" };
      await update({ ...change, status: "in_progress", rawInput: { taskUuid: "A-1" } });
      await update({ ...change, status: "completed", rawOutput: "A task" });
      await update(chunk("Done."));
    },
  });
  expect([end.outcome, ...said]).toEqual([
    "done",
    { type: "text", text: "I look." },
    { type: "text", text: "Now." },
    { type: "tool_call", tool: "chorus_get_task", text: '{"taskUuid":"A-1"}' },
    { type: "tool_result", tool: "chorus_get_task", text: "A task" },
    { type: "text", text: "Done." },
  ]);
});

describe("a session", () => {
  const offering = (agentCapabilities: object) => ({ initialize: () => ({ protocolVersion: 1, agentCapabilities }) });

  test("is resumed where the agent offers that", async () => {
    const { methods } = await run(offering({ loadSession: true, sessionCapabilities: { resume: {} } }), {
      resume: RESUME,
    });
    expect(methods).toEqual(["initialize", "session/resume", "session/prompt"]);
  });

  test("is otherwise loaded, and its history is not shown again", async () => {
    const replay = ({ say }) => void Array.from({ length: 50 }, () => say("Old words."));
    const { said, listener } = await run(
      { ...offering({ loadSession: true }), "session/load": replay },
      { resume: RESUME },
    );
    expect(said).toEqual([{ type: "text", text: "Done." }]);
    expect(listener.session.mock.calls).toEqual([["old"]]);
  });

  test("that can be neither is given up for a fresh one", async () => {
    expect((await run({}, { resume: RESUME })).end).toMatchObject({ outcome: "failed", cause: "bad_request" });
  });

  test("is taken out of a mode that allows everything", async () => {
    const modes = { currentModeId: "yolo", availableModes: ["default", "yolo"].map((id) => ({ id, name: id })) };
    const { sent } = await run({ "session/new": () => ({ sessionId: "new", modes }) });
    expect(sent["session/set_mode"]).toEqual({ sessionId: "new", modeId: "default" });
  });
});

describe("the job's model", () => {
  const options = [{ group: "all", name: "All", options: ["small", "large"].map((value) => ({ value, name: value })) }];
  const choice = (currentValue: string) => ({
    configOptions: [{ id: "llm", name: "Model", category: "model", type: "select", currentValue, options }],
  });
  const withChoice = { "session/new": () => ({ sessionId: "new", ...choice("small") }) };

  test("is chosen before the prompt, as an option or in the older way", async () => {
    const taking = { ...withChoice, "session/set_config_option": ({ value }) => choice(value) };
    expect(await run(taking, { model: "large" })).toMatchObject({
      end: { outcome: "done" },
      sent: { "session/set_config_option": { configId: "llm", value: "large" } },
    });
    const older = { "session/new": () => ({ sessionId: "new", models: { availableModels: [{ modelId: "large" }] } }) };
    expect((await run(older, { model: "large" })).sent["session/set_model"]).toMatchObject({ modelId: "large" });
  });

  test.for([
    [withChoice, "huge", /does not know the model huge. It has small, large\./],
    [{}, "large", /offers no choice of model/],
    [{ ...withChoice, "session/set_config_option": () => choice("small") }, "large", /large, and took small/],
  ] as const)("is never replaced by another (%#)", async ([handlers, model, error]) => {
    const { end, methods } = await run(handlers, { model });
    expect(end).toMatchObject({ outcome: "failed", error: expect.stringMatching(error) });
    expect(methods).not.toContain("session/prompt");
  });
});

describe("the end", () => {
  test.for([
    ["refusal", { outcome: "failed", error: expect.stringContaining("refused") }],
    ["max_turn_requests", { outcome: "failed" }],
    ["max_tokens", { outcome: "crashed" }],
    ["cancelled", { outcome: "failed" }],
    ["toString", { outcome: "failed", error: expect.stringContaining("unknown reason (toString)") }],
  ] as const)("by %s is not done", async ([stopReason, expected]) => {
    const { end } = await run({ "session/prompt": ({ say }) => say("All is done.").then(() => ({ stopReason })) });
    expect(end).toMatchObject(expected);
  });

  test.for([
    [new RequestError(429, "Try later."), { outcome: "limited" }],
    [RequestError.internalError({ details: "Retry after 90 seconds" }), { outcome: "limited", retryAfterSeconds: 90 }],
    [new RequestError(-32000, "Rate limit reached"), { outcome: "limited" }],
    [new RequestError(400, "The prompt is too long"), { outcome: "failed", cause: "overflow" }],
    [RequestError.authRequired(), { cause: "account", error: expect.stringMatching(/not signed in. Run agent login/) }],
  ] as const)("by the error %s says what would mend it", async ([error, expected]) => {
    expect((await run({ "session/prompt": () => Promise.reject(error) })).end).toMatchObject(expected);
  });

  test("of an agent that words its errors as messages is judged by the last one", async () => {
    const saying = (text: string) => run({ "session/prompt": ({ say }) => say(text) }, {}, { failing: /^Error: / });
    expect((await saying("Error: 429 Too Many Requests")).end.outcome).toBe("limited");
    expect((await saying("I mended the Error: 429")).end.outcome).toBe("done");
  });

  test("with no reply at all fails, after one reminder", async () => {
    const { end, methods } = await run({ "session/prompt": () => {} });
    expect([end.outcome, methods.filter((method) => method === "session/prompt").length]).toEqual(["failed", 2]);
  });

  test("of a program that opens no session comes after two minutes", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const { concluded } = start({ initialize: () => new Promise(() => {}) });
    vi.advanceTimersByTime(120_000);
    expect(await concluded).toEqual({ words: expect.stringContaining("opened no session") });
  });
});

describe("a request for permission", () => {
  test("is answered for once only, also where the agent offers nothing but always", async () => {
    const answers: string[] = [];
    const edit = { toolCallId: "2", kind: "edit", locations: [{ path: "a.ts" }] };
    const always = OPTIONS.filter(({ kind }) => kind.endsWith("always"));
    const { notices } = await run({
      async "session/prompt"({ ask, say }) {
        answers.push(await ask(COMMAND), await ask(edit, always), await ask(COMMAND, always), await ask(edit));
        await say("Done.");
      },
    });
    expect(answers).toEqual(["reject_once", "cancelled", "cancelled", "allow_once"]);
    expect(notices).toContain("Refused execute: the level edits does not allow it.");
  });

  test("from Goose, which gives no kind, is judged by its tool", async () => {
    const answers: string[] = [];
    await run({
      async "session/prompt"({ ask, say }) {
        for (const toolName of ["shell", "notes__write", "write"])
          answers.push(
            await ask({
              toolCallId: toolName,
              rawInput: { path: "a.ts" },
              _meta: { goose: { toolCall: { toolName } } },
            }),
          );
        await say("Done.");
      },
    });
    expect(answers).toEqual(["reject_once", "reject_once", "allow_once"]);
  });

  test("inherits nothing from an earlier call with the same id", async () => {
    const { notices } = await run({
      async "session/prompt"({ update, ask, say }) {
        await update({ sessionUpdate: "tool_call", toolCallId: "1", title: "Ask", name: "chorus_chorus_ask" });
        await update({ sessionUpdate: "tool_call", toolCallId: "1", title: "Erase" });
        await say(await ask({ toolCallId: "1" }));
      },
    });
    expect(notices).toContain("Refused Erase");
  });

  test.for(["end_turn", "cancelled"])(
    "whose refusal ends the turn by %s is followed by a reminder",
    async (stopReason) => {
      const once = await run({
        "session/prompt": ({ prompt, ask, say }) =>
          prompt[0].text === "Go"
            ? ask(COMMAND)
                .then(say)
                .then(() => ({ stopReason }))
            : say("I did without."),
      });
      expect([once.end.outcome, once.said.at(-1).text]).toEqual(["done", "I did without."]);
      const always = await run({ "session/prompt": ({ ask }) => ask(COMMAND).then(() => ({ stopReason })) });
      expect(always.end).toMatchObject({ outcome: "failed", error: expect.stringContaining("stopped at a refused") });
    },
  );

  test("that is never made is noted in a build, and fails a review that has written", async () => {
    const doing = (call: object) => ({
      "session/prompt": ({ update, say }) =>
        update({ sessionUpdate: "tool_call", ...COMMAND, ...call, status: "completed" }).then(() => say("Done.")),
    });
    expect(await run(doing({}))).toMatchObject({
      end: { outcome: "done" },
      notices: expect.stringContaining("did not ask"),
    });
    const review = await run(doing({ kind: "edit", locations: [{ path: "a.ts" }] }), {
      kind: "review",
      allow: "chorus",
    });
    expect(review.end).toMatchObject({
      outcome: "failed",
      error: expect.stringContaining("changed a file in a review"),
    });
  });
});

describe("usage", () => {
  test.for([
    { inputTokens: 100, cachedReadTokens: 60, outputTokens: 7, thoughtTokens: 3, totalTokens: 107 },
    {
      inputTokens: 30,
      cachedReadTokens: 60,
      cachedWriteTokens: 10,
      outputTokens: 7,
      thoughtTokens: 3,
      totalTokens: 110,
    },
    { inputTokens: 100, cachedReadTokens: 60, outputTokens: 10, totalTokens: 110 },
  ])("counts each token once, and only this run's money: %j", async (usage) => {
    const { listener, notices } = await run(
      {
        initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
        async "session/prompt"({ update, say }) {
          await update({ sessionUpdate: "usage_update", used: 1, size: 2, cost: { amount: 2.5, currency: "USD" } });
          await say("Done.");
          return { usage };
        },
      },
      { resume: RESUME, budgetUsd: 5 },
    );
    const totals = { inputTokens: 40, cachedTokens: 60, outputTokens: 10, costUsd: 0.5 };
    expect([listener.usage.mock.lastCall, notices]).toEqual([[totals, { costUsd: 2.5 }], ""]);
  });

  const spent = (inputTokens: number) => ({ inputTokens, outputTokens: 0, totalTokens: inputTokens });

  test("that comes after each request and again with the answer counts once", async () => {
    const { listener } = await run({
      async "session/prompt"({ update }) {
        for (const tokens of [10, 20]) await update({ ...chunk("Done."), _meta: { usage: spent(tokens) } });
        return { usage: spent(30) };
      },
    });
    expect(listener.usage.mock.lastCall[0]).toMatchObject({ inputTokens: 30 });
  });

  test.for([
    [0, 30],
    [50, 50],
  ])("of 30 in the answer and %i in the agent's records is %i", async ([recorded, inputTokens]) => {
    const { listener } = await run(
      { "session/prompt": ({ say }) => say("Done.").then(() => ({ usage: spent(30) })) },
      {},
      { readUsage: async () => ({ ...NO_USAGE, inputTokens: recorded }) },
    );
    expect(listener.usage.mock.lastCall[0]).toMatchObject({ inputTokens });
  });

  test("that the agent does not give is said to be missing", async () => {
    expect((await run()).notices).toMatch(/no tokens or money for this job, so a budget/);
    const usage = { inputTokens: 1, outputTokens: 1, totalTokens: 2 };
    const withTokens = { "session/prompt": ({ say }) => say("Done.").then(() => ({ usage })) };
    expect((await run(withTokens, { budgetUsd: 5 })).notices).toMatch(/no money for this job, so a budget in money/);
    expect((await run(withTokens)).notices).toBe("");
  });
});

test("a cancelled agent is allowed nothing more, gets no reminder, and what it had said and used is kept", async () => {
  let stop: () => void;
  const cancelled = new Promise<void>((resolve) => {
    stop = resolve;
  });
  let answer: string;
  const { reader, output, listener, requests } = start(
    {
      "session/cancel": () => stop(),
      async "session/prompt"({ ask, say }) {
        await say("Half a sen");
        await cancelled;
        answer = await ask(COMMAND);
        return { stopReason: "cancelled", usage: { inputTokens: 5, outputTokens: 1, totalTokens: 6 } };
      },
    },
    { allow: "all" },
  );
  await vi.waitUntil(() => listener.limited.mock.calls.length > 0);
  await reader.cancel();
  await reader.ended();
  expect([answer, output, requests.length]).toEqual(["cancelled", [{ type: "text", text: "Half a sen" }], 4]);
  expect(listener.usage.mock.lastCall[0]).toMatchObject({ inputTokens: 5 });
});
