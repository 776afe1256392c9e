import type { Interruption, TurnEnd } from "../../../contract/host-protocol.ts";
import type { Context } from "../../../core/operation.ts";
import type { ConversationRow } from "../jobs/job-kind.ts";
import { MAX_RERUNS, type Pause, pauseForBudget } from "./pauses.ts";

/** Whether a turn that has ended runs again, pauses its conversation, or neither. */

const MAX_CONTINUATIONS = 2;

export interface Ending extends Pick<TurnEnd, "changedFiles"> {
  /** Null when its work is done. */
  reason: Interruption | null;
  error?: string | null;
}

interface Sequel extends Pick<ConversationRow, "reruns" | "continuations"> {
  runsAgain: boolean;
  pause?: Pause;
}

/** Two failures with one cause differ at most in their times, request ids and numbered folders. */
function causeOf(error: Ending["error"]): string | undefined {
  return error?.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? "#" : word));
}

export async function sequelOf(
  context: Context,
  { agentUuid, entityUuid, reruns, continuations }: ConversationRow,
  { reason, error: detail, changedFiles }: Ending,
): Promise<Sequel> {
  const rests = { reruns, continuations, runsAgain: false };
  const goesOn = { ...rests, runsAgain: true };
  switch (reason) {
    case null:
      return { ...rests, reruns: 0, continuations: 0 };
    // An interruption by a person paused the conversation when it was asked for.
    case "person":
    case "not_needed":
      return rests;
    case "shutdown":
    case "task_closed":
    case "usage_limit":
      return goesOn;
    case "host_lost":
    case "crashed": {
      if (reruns < MAX_RERUNS) return { ...goesOn, reruns: reruns + 1 };
      return { ...rests, pause: { reason: "reruns_exhausted", detail, cause: causeOf(detail) ?? agentUuid } };
    }
    case "time_limit": {
      if (changedFiles && continuations < MAX_CONTINUATIONS) return { ...goesOn, continuations: continuations + 1 };
      return { ...rests, pause: { reason, detail } };
    }
    case "idea_budget": {
      // The budget may have been renewed while the turn was stopping.
      const pause = await pauseForBudget(context, entityUuid);
      return pause ? { ...rests, pause } : goesOn;
    }
    case "token_budget":
      return { ...rests, pause: { reason, detail } };
    case "failed":
      return { ...rests, pause: { reason, detail, cause: causeOf(detail) } };
  }
}
