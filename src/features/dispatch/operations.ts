export { getConversation, listConversations } from "./conversations/conversations.ts";
export { requestYolo, startDevelopment } from "./conversations/mandates.ts";
export {
  allowWakes,
  dismissWakes,
  instructAgent,
  interruptConversation,
} from "./conversations/owner-controls.ts";
export { dismissPause, resumeConversation } from "./conversations/pause-controls.ts";
export { getIdeaUsage, getTaskUsage } from "./conversations/spending.ts";
export { listFinishedBranches, reportBranchNews, reportLanding, surveyRepository } from "./delivery/clone.ts";
export {
  nameBranches,
  reportBrokenBase,
  reportChecks,
  reportShipment,
  reportSpecs,
  returnRound,
  submitBuild,
} from "./delivery/results.ts";
export * from "./delivery/ship-operations.ts";
export { getIdeaStops, getTaskProgress } from "./delivery/waiting.ts";
export { listDesks } from "./hosts/desks.ts";
export { registerHost, removeHost } from "./hosts/host-registry.ts";
export { endTurn } from "./jobs/end-turn.ts";
export { attachTurnChange, reportTurn } from "./jobs/reports.ts";
export { takeTurn } from "./jobs/take-turn.ts";
export { getTurnOutput, listTurns } from "./jobs/transcript.ts";
export { listAgentStates, listOnlineAgents, setWakeSettings } from "./limits/agent-settings.ts";
export { previewTaskDevelopment, startTaskDevelopment, stopTaskDevelopment } from "./orders/order-operations.ts";
export { listTaskQueues } from "./orders/queues.ts";
export { listSelectableTasks } from "./orders/selection.ts";
