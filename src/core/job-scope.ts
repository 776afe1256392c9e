import type { JobScope } from "./caller.ts";
import { FOR_PROGRAMS, forbidden } from "./errors.ts";
import type { Operation } from "./operation.ts";

type Input = Record<string, unknown>;

const onItsTask = ({ subject }: JobScope, input: Input): boolean => input.taskUuid === subject.uuid;
const onItsSubject = ({ subject }: JobScope, input: Input): boolean => input.targetUuid === subject.uuid;

/** Every write that a job's key may make, by its tool. */
const WRITES: Record<JobScope["kind"], Record<string, (job: JobScope, input: Input) => boolean>> = {
  build: {
    chorus_claim_task: onItsTask,
    chorus_update_task: onItsTask,
    chorus_report_work: onItsTask,
    chorus_report_criteria_self_check: onItsTask,
    chorus_submit_for_verify: onItsTask,
    chorus_finish_task: onItsTask,
    chorus_release_task: onItsTask,
    chorus_ask: onItsTask,
    chorus_add_comment: onItsSubject,
    chorus_create_tasks: (job, input) => input.projectUuid === job.projectUuid,
  },
  review: { chorus_review_task: onItsTask, chorus_add_comment: onItsSubject },
};

const PURPOSE: Record<JobScope["kind"], string> = {
  build: "work on the task {uuid} and create follow-up tasks in its project",
  review: "post one verdict on the {type} {uuid}",
};

export function requireWithinJob(job: JobScope, { effect, tool = "chorus_" }: Operation, input: Input): void {
  if (effect === "read" || WRITES[job.kind][tool]?.(job, input)) return;
  const purpose = PURPOSE[job.kind].replace("{type}", job.subject.type).replace("{uuid}", job.subject.uuid);
  throw forbidden(FOR_PROGRAMS, `This is the key of a ${job.kind} job. Besides reading, it can only ${purpose}.`);
}
