import type { Build } from "../../contract/delivery.ts";
import { fenced, isBlank } from "../../contract/text.ts";
import type { Context } from "../../core/operation.ts";
import { postComment } from "../comments/comments.ts";
import { changeTask } from "./change.ts";
import { taskTarget } from "./locked-task.ts";

/** What a worker's write carries. */
export interface Work {
  report?: string;
  commit?: string;
  prUrl?: string;
  diff?: string;
  /** Only from the daemon, which has made the commit. */
  build?: Build;
}

function commentOf({ report, commit, prUrl, diff }: Work): string {
  const parts = [
    "**Late report**, sent after its worker had lost the task.",
    report,
    commit && `Commit: ${commit}`,
    prUrl && `Pull request: ${prUrl}`,
    diff && fenced(diff, "diff"),
  ];
  return parts.filter((part) => !isBlank(part)).join("\n\n");
}

/**
 * Arranges for a write's work to survive as a comment marked late, should its worker turn out to have lost the task.
 * However often the worker retries, it is saved once. Returns whether there is anything to keep.
 */
export function keepLateWork(context: Context, taskUuid: string, attempt: number | undefined, work: Work): boolean {
  if ([work.report, work.commit, work.prUrl, work.diff].every(isBlank)) return false;

  context.keepIfLeaseLost((keeping) =>
    changeTask(keeping, taskUuid, async (task) => {
      const content = commentOf(work);
      const saved = await keeping.db
        .selectFrom("comments")
        .select("uuid")
        .where((eb) => eb.and({ targetUuid: taskUuid, authorUuid: keeping.caller.uuid, kind: "late_report", content }))
        .where("attempt", "is not distinct from", attempt ?? null)
        .executeTakeFirst();
      keeping.session = context.session;
      if (!saved)
        await postComment(keeping, taskTarget(task), { content, kind: "late_report", attempt }, { late: true });
    }),
  );
  return true;
}
