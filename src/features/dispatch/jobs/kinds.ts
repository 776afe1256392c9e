import type { JobKindName } from "../../../contract/delivery.ts";
import { conversationJob } from "../conversations/conversation-job.ts";
import { buildJob } from "../delivery/build-job.ts";
import { checkJob } from "../delivery/check-job.ts";
import { mergeJob } from "../delivery/merge-job.ts";
import { reviewJob } from "../delivery/review-job.ts";
import { shipJob } from "../delivery/ship-job.ts";
import type { JobKind } from "./job-kind.ts";

/** In the order in which a host is offered them: work in flight is finished before more is begun. */
export const JOB_KINDS: Record<JobKindName, JobKind> = {
  merge: mergeJob,
  check: checkJob,
  ship: shipJob,
  review: reviewJob,
  conversation: conversationJob,
  build: buildJob,
};
