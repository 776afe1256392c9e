export { getConversation, getIdeaUsage, listConversations } from "./conversations.ts";
export { listDesks } from "./desks.ts";
export { registerHost, removeHost } from "./hosts.ts";
export { requestYolo, startDevelopment } from "./nudging.ts";
export { attachTurnChange, endTurn, reportTurn } from "./reporting.ts";
export { listAgentStates, listOnlineAgents, setWakeSettings } from "./settings.ts";
export {
  allowWakes,
  dismissPause,
  dismissWakes,
  instructAgent,
  interruptConversation,
  resumeConversation,
} from "./steering.ts";
export { takeTurn } from "./taking.ts";
export { getTurnOutput, listTurns } from "./transcript.ts";
