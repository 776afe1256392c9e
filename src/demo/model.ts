import { messageOf, ToolFailure } from "../client/errors.ts";
import type { ClientJob } from "../daemon/clients/backend.ts";
import type { NamedBackend } from "../daemon/clients/backends.ts";
import { converse } from "./planner.ts";
import { review } from "./reviewer.ts";
import { type Scene, Session } from "./session.ts";
import { build } from "./worker.ts";

/** The visitor may do anything between two runs, or cut one short, so each script starts from what it finds. */
const SCRIPTS: Record<ClientJob["kind"], (session: Session) => Promise<void>> = {
  conversation: converse,
  build,
  review,
};

/** Stands where a client such as Claude Code would. The daemon treats it like any other. */
export function scriptedModel(scene: Scene): NamedBackend {
  return {
    name: "script",
    title: "The demo's script",
    locate: () => "built in",
    async run(job, listener, signal) {
      const session = new Session(scene, job, listener, signal);
      try {
        await session.connect();
        await SCRIPTS[job.kind](session);
      } catch (error) {
        if (signal.aborted) return { outcome: "stopped" };
        if (!(error instanceof ToolFailure)) return { outcome: "failed", error: messageOf(error) };
        session.say(`I was refused: ${error.message}`);
      }
      return { outcome: "done" };
    },
  };
}
