import type { Result, Row } from "../api/types.ts";

export type Desk = Result<"listDesks">["desks"][number];
export type AgentState = Result<"listAgentStates">["agents"][number];
export type Conversation = Result<"getConversation">;
export type BudgetUse = NonNullable<Result<"getIdeaUsage">["budget"]>;
export type Turn = Row<"listTurns">;
export type TurnOutput = Result<"getTurnOutput">;

export interface DecisionProps {
  conversation: Conversation;
  hasKeys?: boolean;
  /** It stands for all that the same cause has stopped, as an Inbox item does. */
  standsForOthers?: boolean;
  /** Runs after a decision, before the reads on screen are refetched. */
  onDecided?(): void;
}
