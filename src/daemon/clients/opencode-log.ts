import { causeOf } from "../../host/failure.ts";
import type { EventListener } from "./json-lines.ts";
import type { Settings } from "./opencode-settings.ts";

/** What only OpenCode's log shows. */

export const OPENCODE_LOGGING = ["--print-logs", "--log-level", "INFO"];

/** Allows its first few back-offs. A longer wait is left to the server, which shows it. */
const LONGEST_WAIT_MS = 45_000;

type Fields = Record<string, string | undefined>;

export function fieldsOf(line: string): Fields {
  const fields = [...line.matchAll(/([\w.]+)=("(?:[^"\\]|\\.)*"|\S*)/g)];
  return Object.fromEntries(
    fields.map(([, name, value = ""]) => [name, value.startsWith('"') ? JSON.parse(value) : value]),
  );
}

/** OpenCode prints no event while it waits to repeat a refused request, however long. */
function watchRetries(listener: EventListener, lastEventAt: () => number): (fields: Fields) => void {
  /** By session, since each subagent has its own. */
  const waits = new Map<string | undefined, NodeJS.Timeout>();

  return ({ timestamp = "", level, message, small, "session.id": session, "error.error": error = "" }) => {
    // The small model only writes the session's title.
    if (small === "true") return;
    // `process` begins a step, and is also how one is given up.
    if (message === "stream" || message === "process") {
      clearTimeout(waits.get(session));
      waits.delete(session);
      if (message === "stream" && Date.parse(timestamp) > lastEventAt()) listener.goesOn();
      // A subagent prints no event, so only its next step shows that it got through.
      if (message === "process" && level === "INFO" && waits.size === 0) listener.limited(false);
    }
    if (message === "stream error") {
      const words = error.replace(/^AI_\w+: /, "");
      const cause = causeOf({ words }) ?? "limit";
      if (cause === "limit") listener.limited(true);
      listener.output({ type: "notice", text: `The model's provider refused a request: ${words}` });
      clearTimeout(waits.get(session));
      waits.set(session, setTimeout(() => listener.giveUp({ words, cause }), LONGEST_WAIT_MS).unref());
    }
  };
}

/** At an agent's last step OpenCode tells the model to stop, and then reports the reply as a finished answer. */
function watchSteps(listener: EventListener, { name, steps }: Settings["agent"]): (fields: Fields) => void {
  const taken = new Map<string | undefined, number>();

  return ({ message, step, agent, "session.id": session }) => {
    if (message === "loop") taken.set(session, Number(step));
    if (steps && message === "stream" && agent === name && (taken.get(session) ?? 0) + 1 >= steps)
      listener.giveUp({ words: `It used all the steps that its settings allow. Raise agent.${name}.steps.` });
  };
}

/** Returns a reader of the log. A line can be read after an event that was printed later, which `lastEventAt` tells. */
export function watchLog(
  listener: EventListener,
  { agent }: Settings,
  lastEventAt: () => number,
): (fields: Fields) => void {
  const readers = [watchRetries(listener, lastEventAt), watchSteps(listener, agent)];
  return (fields) => {
    for (const read of readers) read(fields);
  };
}
