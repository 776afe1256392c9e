import { quoted } from "../../contract/text.ts";
import { RESOLVED, type TaskStatus } from "../../contract/vocabulary.ts";
import { type Caller, isPerson } from "../../core/caller.ts";
import { FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import { stateMachine } from "../../core/state-machine.ts";

export const taskMachine = stateMachine(
  "task",
  {
    claim: { from: ["open"], peopleFrom: ["assigned", "in_progress"], to: "assigned" },
    assign: { from: ["open", "assigned"], peopleFrom: ["in_progress", "to_verify"], to: "assigned" },
    release: { from: ["assigned", "in_progress"], peopleFrom: ["to_verify"], to: "open" },
    start: { from: ["assigned", "to_verify"], peopleFrom: ["open"], to: "in_progress" },
    submit: { from: ["in_progress"], to: "to_verify" },
    reopen: { from: ["to_verify", "done"], to: "in_progress" },
    verify: { from: ["to_verify"], to: "done" },
    close: { from: ["open", "assigned", "in_progress", "to_verify", "done"], to: "closed" },
  },
  {
    open: "Claim it first.",
    assigned: "Its assignee starts it by setting the status to in_progress.",
    in_progress: "Its assignee submits or releases it.",
    to_verify: "It waits for a reviewer to verify or reopen it.",
    done: "It is finished; a reviewer can reopen it.",
    closed: "That is final; create a new task instead.",
  },
  (title, taskStatus) => ({ id: "task_status", title, taskStatus }),
);

export function isResolved(status: TaskStatus): boolean {
  return RESOLVED.includes(status);
}

/** Whether a task in this status is neither submitted nor finished. */
export function isWorkable(status: TaskStatus): boolean {
  return status === "open" || isHeld(status);
}

/** Whether a task in this status is in a worker's hands. */
export function isHeld(status: TaskStatus): boolean {
  return status === "assigned" || status === "in_progress";
}

/** What a reviewer judges, or has judged, stays as it was submitted. */
export function requireEditable(caller: Caller, { title, status }: { title: string; status: TaskStatus }): void {
  if (isPerson(caller) || isWorkable(status)) return;
  throw refusal(
    "people_only",
    FOR_PROGRAMS,
    `${quoted(title)} is ${status}, and only a person may edit a submitted or finished task. Ask your owner in a comment.`,
  );
}
