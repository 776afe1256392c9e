import { sql } from "kysely";
import { can } from "../../../core/caller.ts";
import { criterionChecksOf } from "../../delivery/checks.ts";
import type { JobKind } from "../jobs/job-kind.ts";
import { isRunning } from "../jobs/queue.ts";
import { conversationOn, isAtStep, isEngaged, projectOn, submittedTasks, UNWOKEN } from "./site.ts";

/** The job that runs the checks on a round. It runs no model. */
export const checkJob: JobKind = {
  async take(context, _, site) {
    const { caller } = context;
    if (!site?.waiting.includes("check") || !can(caller, "task:write")) return undefined;
    const thisTask = sql.ref<string>("tasks.uuid");
    const task = await submittedTasks(context, site, "checking")
      .select(criterionChecksOf(thisTask).as("criteria"))
      .where(
        sql<boolean>`not ${isRunning(sql`'check/' || ${thisTask}`)} and not ${isEngaged(caller.uuid, thisTask, "check")}`,
      )
      .orderBy("tasks.waitingSince")
      .orderBy("tasks.seq")
      .limit(1)
      .executeTakeFirst();
    if (!task) return undefined;
    const { uuid, round, commit, build, criteria } = task;
    const branches = { base: projectOn(site, task.projectUuid).base, ideaBranch: build && task.ideaBranch };
    return {
      ...UNWOKEN,
      conversation: await conversationOn(context, "task", uuid),
      exclusionKey: `check/${uuid}`,
      job: {
        kind: "check",
        ...branches,
        goOn: site.goOn,
        taskUuid: uuid,
        round,
        commit,
        start: build?.start ?? null,
        criteria,
      },
    };
  },

  isNeedless: async (context, { job }) =>
    job?.kind === "check" && !(await isAtStep(context, job.taskUuid, job.round, "checking")),
};
