import { causeOf } from "../../host/failure.ts";
import type { EventListener } from "./json-lines.ts";

/** OpenCode prints no event while it waits to repeat a refused request, however long. Only its log shows that. */

/** Allows its first few back-offs. A longer wait is left to the server, which shows it. */
const LONGEST_WAIT_MS = 45_000;

type Fields = Record<string, string | undefined>;

export function fieldsOf(line: string): Fields {
  const fields = [...line.matchAll(/([\w.]+)=("(?:[^"\\]|\\.)*"|\S*)/g)];
  return Object.fromEntries(
    fields.map(([, name, value = ""]) => [name, value.startsWith('"') ? JSON.parse(value) : value]),
  );
}

/** Returns a reader of the log. A line can be read after an event that was printed later, which `lastEventAt` tells. */
export function watchRetries(listener: EventListener, lastEventAt: () => number): (fields: Fields) => void {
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
