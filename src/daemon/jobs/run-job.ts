import { LIMITS } from "../../contract/api.ts";
import { runsModel } from "../../contract/delivery.ts";
import type { TurnEnd } from "../../contract/host-protocol.ts";
import { clip } from "../../contract/text.ts";
import { BrokenBase } from "../checks/broken-base.ts";
import { say } from "../log.ts";
import { runBuild } from "./build.ts";
import { runCheck } from "./check.ts";
import { endWithoutClient } from "./client.ts";
import { runConversation } from "./conversation.ts";
import { DONE, notice, type Run } from "./job.ts";
import { runMerge } from "./merge.ts";
import { runReview } from "./review.ts";
import { runShip } from "./ship.ts";

function runKind({ job, ...rest }: Run): Promise<TurnEnd> {
  switch (job.kind) {
    case "conversation":
      return runConversation({ ...rest, job });
    case "build":
      return runBuild({ ...rest, job });
    case "check":
      return runCheck({ ...rest, job });
    case "review":
      return runReview({ ...rest, job });
    case "merge":
      return runMerge({ ...rest, job });
    case "ship":
      return runShip({ ...rest, job });
  }
}

/** A broken base fails no job. It holds the repository, and the job runs again when that is over. */
export async function runJob(run: Run): Promise<TurnEnd> {
  // First, so that no worktree is made for a client that is not there.
  const missing = runsModel(run.job.kind) && endWithoutClient(run.seat, run.job.kind);
  if (missing) return missing;
  try {
    return await runKind(run);
  } catch (error) {
    if (!(error instanceof BrokenBase)) throw error;
    run.clone.checker.forgetFailures();
    notice(run, error.message);
    say(
      "held",
      `No more work starts in this repository until the Inbox's item is dealt with. ${clip(error.message, 400)}`,
    );
    await run.progress.post("hold", { message: clip(error.message, LIMITS.text) });
    return DONE;
  }
}
