import type { RunEnd } from "./failure.ts";
import type { Progress } from "./running-turn.ts";

/** Hermes's plugin gets these too. */
export const FRESH_SESSIONS = {
  /** In one turn. */
  most: 2,
  briefing:
    "An earlier session on this could not go on, and you have none of its history. Whatever work it did is in this folder and in Chorus, so look there first and continue from it.",
  overflow: "has run out of context, and starts afresh.",
  notResumed: "could not resume its session, and starts afresh.",
};

/** Why a fresh session may do better, if it may. */
function faultOf({ outcome, cause }: RunEnd, wasResumed: boolean): string | undefined {
  if (outcome !== "failed") return undefined;
  if (cause === "overflow") return FRESH_SESSIONS.overflow;
  return wasResumed && cause === "bad_request" ? FRESH_SESSIONS.notResumed : undefined;
}

/** Runs the client of that `title`, and again in a fresh session if its own cannot be resumed or has overflowed. */
export async function withFreshSessions<Session>(
  { title, prompt, resume }: { title: string; prompt: string; resume: Session | null },
  progress: Progress,
  run: (resume: Session | null, prompt: string) => Promise<RunEnd>,
): Promise<RunEnd> {
  let end = await run(resume, prompt);
  for (let fresh = 0; fresh < FRESH_SESSIONS.most; fresh++) {
    const fault = faultOf(end, resume !== null && fresh === 0);
    // The reply stops the turn if that run has spent the budget.
    if (fault) await progress.flush();
    if (!fault || progress.signal.aborted) break;
    progress.output({ type: "notice", text: `${title} ${fault} ${end.error}` });
    end = await run(null, `${prompt}\n\n${FRESH_SESSIONS.briefing}`);
  }
  return end;
}
