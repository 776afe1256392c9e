export { getMe, listAssignees } from "./actors.ts";
export { createAgent, deleteAgent, getAgent, listAgents, updateAgent } from "./agents.ts";
export { createApiKey, revokeApiKey } from "./api-keys.ts";
export { listActors } from "./directory.ts";
export { createInvitation, listInvitations, revokeInvitation } from "./invitations.ts";
export { disableMember, enableMember, getAccount, listMembers } from "./members.ts";
