import type { Context } from "../../core/operation.ts";
import { isBlank } from "../../core/text.ts";
import { postComment } from "../comments/comments.ts";
import { changeTask, taskTarget } from "./change.ts";

/** What a worker's write carries. */
export interface Work {
  report?: string;
  commit?: string;
  prUrl?: string;
  diff?: string;
}

function fenced(code: string, language: string): string {
  const longestRun = (code.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

/**
 * Arranges for the work of a worker that has lost its task to survive the refusal, as a comment marked late.
 * However often the worker retries, it is saved once. Returns whether there was anything to keep.
 */
export function keepLateWork(context: Context, taskUuid: string, attempt: number | undefined, work: Work): boolean {
  const { report, commit, prUrl, diff } = work;
  const parts = [
    report,
    commit && `Commit: ${commit}`,
    prUrl && `Pull request: ${prUrl}`,
    diff && fenced(diff, "diff"),
  ].filter((part) => !isBlank(part));
  if (parts.length === 0) return false;
  const content = ["**Late report**, sent after its worker had lost the task.", ...parts].join("\n\n");
  const { session } = context.journal;

  context.keepOnRefusal((keeping) =>
    changeTask(keeping, taskUuid, async (task) => {
      const saved = await keeping.db
        .selectFrom("comments")
        .select("uuid")
        .where((eb) => eb.and({ targetUuid: taskUuid, authorUuid: keeping.caller.uuid, kind: "late_report", content }))
        .where("attempt", "is not distinct from", attempt ?? null)
        .executeTakeFirst();
      keeping.journal.session = session;
      if (!saved)
        await postComment(keeping, taskTarget(task), { content, kind: "late_report", attempt }, { late: true });
    }),
  );
  return true;
}
