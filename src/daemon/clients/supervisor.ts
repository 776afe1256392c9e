import type { TurnEnd } from "../../contract/host-protocol.ts";
import { maskSecrets } from "../../contract/masking/mask.ts";
import type { Progress } from "../../host/running-turn.ts";
import type { Backend, ClientJob, Listener } from "./backend.ts";
import type { Relay } from "./relay.ts";

/** The id may become an argument, so it must not be able to pass for an option. */
const SESSION_ID = /^\w[\w-]*$/;

/**
 * Runs a client, passes on what it says with its secrets masked, and fails a run in which it did not reach Chorus
 * through `relay`. A client that cannot resume its session is run once more, without it.
 */
export async function supervise(backend: Backend, job: ClientJob, relay: Relay, progress: Progress): Promise<TurnEnd> {
  // The server masks too, but too late for an error: a backend may shorten it, and the daemon prints it.
  const mask = (text: string): string => maskSecrets(job.mask(text));
  let hadSession = false;

  async function run(resume: ClientJob["resume"]): Promise<TurnEnd> {
    const disconnection = new AbortController();
    const listener: Listener = {
      session(id) {
        hadSession = true;
        progress.session(id);
      },
      output(entry) {
        if (entry.type === "text" && !entry.text.trim()) return;
        progress.output({ ...entry, text: job.mask(entry.text) });
        // Not every client says that it has no tools. Without them, all that it goes on to spend is wasted.
        if (entry.type !== "notice" && !relay.connected && !relay.isBusy) disconnection.abort();
      },
      usage: (totals) => progress.usage(totals),
      finished: () => progress.finished(),
      disconnected: () => disconnection.abort(),
    };
    const signal = AbortSignal.any([progress.signal, disconnection.signal]);
    const end = await backend.run({ ...job, resume, mask }, listener, signal);
    if (disconnection.signal.aborted || (!relay.connected && (end.outcome === "done" || relay.failure))) {
      const cause = relay.failure?.message ?? "Check that its settings do not block or replace the MCP server chorus.";
      const error = `${backend.title} did not connect to Chorus over MCP. ${cause}`;
      return { outcome: relay.failure?.passing ? "crashed" : "failed", error };
    }
    return end;
  }

  const resume = job.resume && SESSION_ID.test(job.resume.sessionId) ? job.resume : null;
  let end = await run(resume);
  // Each client words a missing session in its own way. If the cause is another, the second run names it.
  if (resume && end.outcome === "failed" && !hadSession && !progress.signal.aborted) {
    progress.output({ type: "notice", text: `${backend.title} could not resume its session, and starts afresh.` });
    end = await run(null);
  }
  if (end.outcome === "done") progress.finished();
  return { outcome: end.outcome, error: end.error && mask(end.error) };
}
