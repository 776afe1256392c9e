import type { JobKindName } from "../../../db/dispatch-tables.ts";
import { conversationJob } from "../conversations/conversation-job.ts";
import type { JobKind } from "./job-kind.ts";

export const JOB_KINDS: Record<JobKindName, JobKind> = { conversation: conversationJob };
