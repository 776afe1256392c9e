export { createAgent, getAgent, listAgents, updateAgent } from "./agents.ts";
export { createApiKey, revokeApiKey } from "./api-keys.ts";
export { listActors, listAssignees } from "./directory.ts";
export { createInvitation, listInvitations, revokeInvitation } from "./invitations.ts";
export { getAccount, getMe } from "./me.ts";
export { enableMember, listMembers } from "./members.ts";
