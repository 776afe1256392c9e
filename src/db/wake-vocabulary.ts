/** The words that the tables of wakes and the hosts' protocol share. This file imports nothing. */

export type WakeAction =
  | "task_assigned"
  | "task_reopened"
  | "task_verified"
  | "task_unblocked"
  | "task_lease_lapsed"
  | "idea_claimed"
  | "proposal_approved"
  | "proposal_rejected"
  | "proposal_revoked"
  | "proposal_closed"
  | "elaboration_answered"
  | "elaboration_verified"
  | "mentioned"
  | "replied"
  | "start_development"
  | "yolo_requested"
  | "instruction"
  | "resumed";

export interface Entity {
  entityType: "idea" | "proposal" | "task" | "document";
  entityUuid: string;
  title: string;
}

export interface Wake extends Entity {
  action: WakeAction;
  actor: { type: "user" | "agent"; uuid: string; name: string };
  /** A review note, the words around a mention, or an instruction. */
  message: string | null;
}

/** Why a turn was cut short. */
export type Interruption =
  "person" | "time_limit" | "token_budget" | "task_closed" | "host_lost" | "crashed" | "shutdown" | "failed";

export const OUTPUT_TYPES = ["text", "tool_call", "tool_result", "notice", "error"] as const;
export type OutputType = (typeof OUTPUT_TYPES)[number];

/** A person's request that outlasts the turn which it started. */
export type Mandate = "start_development" | "yolo_requested";

export function isMandate(action: WakeAction): action is Mandate {
  return action === "start_development" || action === "yolo_requested";
}
