import type { Actor } from "./vocabulary.ts";

/** An agent's open attempt, as `details.attempts` of the refusal `work_under_way` lists it. */
export interface WorkUnderWay {
  taskUuid: string;
  number: number;
  title: string;
  agent: Actor;
  /** A daemon's worker is building the task. */
  isBuild: boolean;
}

/** Names an attempt in `mayEnd`. */
export function attemptKey({ taskUuid, number }: Pick<WorkUnderWay, "taskUuid" | "number">): string {
  return `${taskUuid}/${number}`;
}
