import { secondsToRetry } from "../../contract/time.ts";
import type { Failure } from "../../host/failure.ts";
import { type Backend, bareToolName, NO_USAGE, totalOf } from "./backend.ts";
import { type EventListener, jsonLinesBackend, type Reader } from "./json-lines.ts";
import { fieldsOf, OPENCODE_LOGGING, watchLog } from "./opencode-log.ts";
import { openCodeEnvironment } from "./opencode-rules.ts";
import { fittedToSettings, type Settings } from "./opencode-settings.ts";
import { readStoredUsage, type Spending, usageOf } from "./opencode-usage.ts";

interface Step extends Spending {
  reason?: string;
}

interface SessionError {
  name: string;
  /** With a `ref`, the message only points to the line of the log that has the same one. */
  data?: { message?: string; ref?: string; statusCode?: number; responseHeaders?: Record<string, string> };
}

type Event = { sessionID: string; timestamp: number } & (
  | { type: "text"; part: { text: string } }
  | { type: "tool_use"; part: { tool: string; state: { input: unknown; output?: string; error?: string } } }
  | { type: "step_start" }
  | { type: "step_finish"; part: Step }
  | { type: "error"; error: SessionError }
);

/** After these, OpenCode asks the model again. After any other, it does so only if the reply also called a tool. */
const GOING_ON = ["tool-calls", "unknown"];

/** OpenCode exits with 0 and no error after a reply that was cut off. */
function cutShortBy(reason: string): Failure {
  const why = reason === "length" ? "reached its limit of output tokens" : `was broken off (${reason})`;
  return { words: `The model's reply ${why}.`, cause: "cut_short" };
}

function failureOf({ name, data = {} }: SessionError): Failure {
  const retryAt = Date.now() + 1000 * secondsToRetry(data.responseHeaders?.["retry-after"]);
  const cause = name === "ContextOverflowError" ? "overflow" : undefined;
  return { words: data.message ?? name, status: data.statusCode, retryAt: retryAt || undefined, cause };
}

export function readOpenCode(
  { program, env, settings }: { program: string; env: NodeJS.ProcessEnv; settings: Settings },
  listener: EventListener,
): Reader<Event> {
  const startedAt = Date.now();
  const sessions = new Set<string>();
  const readLog = watchLog(listener, settings, () => lastEventAt);
  let hasSession = false;
  let lastEventAt = 0;
  let own = NO_USAGE;
  let ofSubagents = NO_USAGE;
  let counting = Promise.resolve();
  let isCountDue = false;
  let failure: Failure | undefined;
  /** By `ref`. A line of the log may be read before or after its event. */
  const loggedErrors = new Map<string | undefined, string>();
  let lastError: SessionError | undefined;

  function countSubagents(): Promise<void> {
    // Subagents often return together, and a count that has not begun will see them all.
    if (isCountDue) return counting;
    isCountDue = true;
    counting = counting
      .then(async () => {
        isCountDue = false;
        if (sessions.size < 2) return;
        ofSubagents = await readStoredUsage({ program, env, startedAt }, sessions, "subagents");
        listener.usage(totalOf([own, ofSubagents]));
      })
      .catch(listener.uncounted);
    return counting;
  }

  function readStep({ reason = "unknown", ...spending }: Step): void {
    own = totalOf([own, usageOf(spending)]);
    listener.usage(totalOf([own, ofSubagents]));
    // After an overflow it compacts the session and goes on, though it exits with 1 in the end.
    if (failure?.cause === "overflow") failure = undefined;
    if (reason === "stop") listener.concluded(failure);
    else if (GOING_ON.includes(reason)) listener.goesOn();
    else listener.concluded(failure ?? cutShortBy(reason), Number.POSITIVE_INFINITY);
  }

  function readError(error: SessionError): void {
    lastError = error;
    const logged = loggedErrors.get(error.data?.ref);
    failure = logged ? { words: logged } : failureOf(error);
    listener.concluded(failure, failure.cause === "overflow" ? Number.POSITIVE_INFINITY : undefined);
  }

  return {
    log(line) {
      if (!line.startsWith("timestamp=")) return false;
      const fields = fieldsOf(line);
      if (fields.message === "process" && fields["session.id"]) sessions.add(fields["session.id"]);
      if (fields.ref && fields.error) {
        loggedErrors.set(fields.ref, fields.error);
        if (lastError?.data?.ref === fields.ref) readError(lastError);
      }
      readLog(fields);
      return true;
    },
    ended: countSubagents,
    event(event) {
      if (!hasSession) listener.session(event.sessionID);
      hasSession = true;
      lastEventAt = event.timestamp;
      switch (event.type) {
        case "step_start":
          listener.limited(false);
          return listener.goesOn();
        case "text":
          return listener.output({ type: "text", text: event.part.text });
        case "tool_use": {
          const { input, output, error } = event.part.state;
          const tool = bareToolName(event.part.tool);
          if (tool === "task") void countSubagents();
          listener.output({ type: "tool_call", tool, text: JSON.stringify(input ?? {}) });
          return listener.output({ type: "tool_result", tool, text: output ?? error ?? "" });
        }
        case "step_finish":
          return readStep(event.part);
        case "error":
          return readError(event.error);
      }
    },
  };
}

export const openCode: Backend = fittedToSettings((settings) =>
  jsonLinesBackend<Event>({
    title: "OpenCode",
    program: "opencode",
    pathVariable: "CHORUS_OPENCODE_PATH",

    command(job) {
      const { allow, resume, model } = job;
      const args = [
        ["run", "--format", "json", ...OPENCODE_LOGGING],
        allow === "all" ? ["--auto"] : [],
        model ? ["--model", model] : [],
        resume ? ["-s", resume.sessionId] : [],
      ];
      return { args: args.flat(), env: openCodeEnvironment(job, settings, { asksTheDaemon: false }) };
    },

    talk({ env, prompt }, listener, { stdin, program }) {
      stdin.end(prompt);
      return readOpenCode({ program, env, settings }, listener);
    },
  }),
);
