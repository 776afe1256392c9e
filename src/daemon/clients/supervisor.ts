import type { TurnEnd, Usage } from "../../contract/host-protocol.ts";
import { maskSecrets } from "../../contract/masking/mask.ts";
import type { RunEnd } from "../../host/failure.ts";
import { withFreshSessions } from "../../host/fresh-sessions.ts";
import type { Progress } from "../../host/running-turn.ts";
import { type Backend, type ClientJob, type Listener, NO_USAGE, totalOf } from "./backend.ts";
import type { Relay } from "./relay.ts";

/** The id may become an argument, so it must not be able to pass for an option. */
const SESSION_ID = /^\w[\w-]*$/;

/** The least that a client accepts as a budget is above 0. */
const LEAST_BUDGET_USD = 0.0001;

interface SupervisedEnd extends TurnEnd {
  /** Whether the model got as far as calling a tool. */
  hasBegun: boolean;
}

/**
 * Runs a client, passes on what it says with its secrets masked, and fails a run in which it did not reach Chorus
 * through `relay`. A session that cannot be resumed, or has overflowed, is replaced by a fresh one.
 */
export async function supervise(
  backend: Backend,
  job: ClientJob,
  relay: Relay,
  progress: Progress,
): Promise<SupervisedEnd> {
  // The server masks too, but too late for an error: a backend may shorten it, and the daemon prints it.
  const mask = (text: string): string => maskSecrets(job.mask(text));
  let spent = NO_USAGE;
  let hadSession = false;
  let hasBegun = false;

  async function run(resume: ClientJob["resume"], prompt: string): Promise<RunEnd> {
    const disconnection = new AbortController();
    const ofEarlierRuns = spent;
    let session: { id: string; before: Usage } | undefined;
    const listener: Listener = {
      session(id) {
        hadSession = true;
        if (id === session?.id) return;
        session = { id, before: id === resume?.sessionId ? resume.usage : NO_USAGE };
        progress.session(id, session.before);
      },
      output(entry) {
        if (entry.type === "text" && !entry.text.trim()) return;
        hasBegun ||= entry.type === "tool_call";
        progress.output({ ...entry, text: job.mask(entry.text) });
        // Not every client says that it has no tools. Without them, all that it goes on to spend is wasted.
        if (entry.type !== "notice" && !relay.connected && !relay.isBusy) disconnection.abort();
      },
      usage(totals, ofSession) {
        spent = totalOf([ofEarlierRuns, totals]);
        progress.usage(spent);
        if (session) progress.session(session.id, { ...totalOf([session.before, totals]), ...ofSession });
      },
      finished: (isFinished) => progress.finished(isFinished),
      limited: (isLimited) => progress.limited(isLimited),
      disconnected: () => disconnection.abort(),
    };
    const signal = AbortSignal.any([progress.signal, disconnection.signal]);
    const budgetUsd =
      job.budgetUsd === undefined ? undefined : Math.max(LEAST_BUDGET_USD, job.budgetUsd - (spent.costUsd ?? 0));
    const end = await backend.run({ ...job, prompt, resume, budgetUsd, mask }, listener, signal);
    if (disconnection.signal.aborted || (!relay.connected && (end.outcome === "done" || relay.failure))) {
      const cause = relay.failure?.message ?? "Check that its settings do not block or replace the MCP server chorus.";
      const error = `${backend.title} did not connect to Chorus over MCP. ${cause}`;
      return { outcome: relay.failure?.passing ? "crashed" : "failed", error };
    }
    return end;
  }

  const offered = job.resume && SESSION_ID.test(job.resume.sessionId) ? job.resume : null;
  const { cause, ...end } = await withFreshSessions(
    { title: backend.title, prompt: job.prompt, resume: offered },
    progress,
    async (resume, prompt) => {
      const { error, cause, ...rest } = await run(resume, prompt);
      // Each client words a missing session in its own way. If the cause is another, the next run names it.
      return { ...rest, error: error && mask(error), cause: cause ?? (hadSession ? undefined : "bad_request") };
    },
  );
  if (end.outcome === "done") progress.finished();
  // Once it has the cost, the server stops the turn and names the budget. If that has grown since, the turn runs again.
  if (cause === "budget") await progress.flush();
  return { ...end, hasBegun, ...(cause === "budget" && { outcome: "crashed" }) };
}
