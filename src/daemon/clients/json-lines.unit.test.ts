import { randomUUID } from "node:crypto";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchDir } from "../../../test/support/scratch.ts";
import { jsonLinesBackend } from "./json-lines.ts";

/** Asks whether it may do what its prompt says, and goes no further until it has an answer. */
const ASKER = `
  const lines = require("node:readline").createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const hear = async () => JSON.parse((await lines.next()).value);
  const say = (event) => console.log(JSON.stringify(event));
  (async () => {
    const { prompt } = await hear();
    say({ question: "May I " + prompt + "?" });
    const { answer } = await hear();
    say({ result: "I was told " + answer + "." });
    if (answer === "go on") say({ step: "I go on." });
    process.exit();
  })();
`;

async function runAsker(onQuestion: (answer: (text: string) => void) => void, signal: AbortSignal) {
  // The guard runs from its source here.
  vi.stubEnv("NODE_OPTIONS", "--import tsx");
  vi.stubEnv("ASKER_PATH", process.execPath);
  const cwd = scratchDir("asker");
  const lock = openSync(join(cwd, "lock"), "a");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    closeSync(lock);
  });

  const backend = jsonLinesBackend<{ question?: string; result?: string; step?: string }>({
    title: "Asker",
    program: "asker",
    pathVariable: "ASKER_PATH",
    command: () => ({ args: ["-e", ASKER] }),
    talk({ prompt }, listener, { stdin }) {
      const send = (message: object) => stdin.write(`${JSON.stringify(message)}\n`);
      send({ prompt });
      return {
        event({ question, result, step }) {
          if (step) return listener.goesOn();
          listener.output({ type: "text", text: question ?? result });
          if (question) onQuestion((answer) => send({ answer }));
          else listener.concluded(undefined);
        },
      };
    },
  });
  const said: string[] = [];
  const job = { prompt: "edit", workplace: { cwd, lock, mark: randomUUID() }, env: {}, mask: String };
  const end = await backend.run(job, { output: ({ text }) => said.push(text), finished() {}, limited() {} }, signal);
  return { end, said };
}

test("a backend can answer what its client asks in the middle of a run", { timeout: 60_000 }, async () => {
  const run = await runAsker((answer) => setTimeout(answer, 100, "yes"), new AbortController().signal);
  expect(run).toEqual({ end: { outcome: "done" }, said: ["May I edit?", "I was told yes."] });
});

test("the signal ends a client that is waiting for an answer", { timeout: 60_000 }, async () => {
  const stopping = new AbortController();
  const run = await runAsker(() => stopping.abort(), stopping.signal);
  expect(run).toEqual({ end: { outcome: "crashed", error: "Asker was killed (SIGTERM)." }, said: ["May I edit?"] });
});

test("a client that goes on after its result, and then exits with 0, is not done", { timeout: 60_000 }, async () => {
  const { end } = await runAsker((answer) => answer("go on"), new AbortController().signal);
  expect(end).toMatchObject({ outcome: "failed", error: "Asker exited with code 0 before it had finished." });
});
