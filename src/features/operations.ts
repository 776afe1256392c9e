/** Every operation, by the name that OpenAPI and the web app's client know it under. Nothing else is exported here. */

export * from "./accounts/operations.ts";
export { listActivity } from "./activity/activity.ts";
export { getGroupDashboard, getProjectStats } from "./activity/dashboards.ts";
export { listComments } from "./comments/comments.ts";
export { claimNextTask, getTaskContext } from "./context/operations.ts";
export { resumeRepository } from "./delivery/holds.ts";
export { linkClone, linkRepository, listProjectsOfClone } from "./delivery/links.ts";
export { listRepositories } from "./delivery/repositories.ts";
export * from "./dispatch/operations.ts";
export {
  createDocument,
  deleteDocument,
  getDocument,
  listDocuments,
  listDocumentVersions,
  updateDocument,
} from "./documents/documents.ts";
export { getExportHead, getExportPage } from "./exports/operations.ts";
export { assignIdea, claimIdea, releaseIdea } from "./ideas/assigning.ts";
export { createIdea, deleteIdea, editIdea } from "./ideas/editing.ts";
export {
  answerElaboration,
  getElaboration,
  resolveElaboration,
  skipElaboration,
  startElaboration,
} from "./ideas/elaboration.ts";
export { previewIdeaMove } from "./ideas/move-preview.ts";
export { moveIdea } from "./ideas/moving.ts";
export { listPossibleParents } from "./ideas/parents.ts";
export { getIdea, listAvailableIdeas, listIdeas } from "./ideas/reading.ts";
export * from "./imports/operations.ts";
export { getInbox } from "./inbox/inbox.ts";
export { getIdeaTracker, listIdeaWaits } from "./inbox/tracker.ts";
export { listPrefixes, resolveKey } from "./keys/operations.ts";
export { getMorningReport, markMorningReportSeen } from "./morning/operations.ts";
export {
  archiveNotification,
  getUnreadCount,
  listNotifications,
  markNotificationsRead,
  pullNotifications,
  readAllNotifications,
  readNotification,
} from "./notifications/notifications.ts";
export { getNotificationPreferences, setNotificationPreferences } from "./notifications/preferences.ts";
export { deleteAgent, disableMember } from "./offboarding/offboarding.ts";
export { deleteProject, deleteProjectGroup } from "./offboarding/projects.ts";
export { getAvailableWork } from "./orientation/available.ts";
export { checkin, getMyAssignments } from "./orientation/checkin.ts";
export {
  createProjectGroup,
  getProjectGroup,
  listProjectGroups,
  updateProjectGroup,
} from "./projects/groups.ts";
export {
  createProject,
  getProject,
  listProjects,
  moveProjectToGroup,
  updateProject,
} from "./projects/projects.ts";
export { approveProposal, rejectProposal } from "./proposals/deciding.ts";
export {
  addDocumentDraft,
  addTaskDraft,
  removeDocumentDraft,
  removeTaskDraft,
  updateDocumentDraft,
  updateTaskDraft,
} from "./proposals/drafts.ts";
export { getProposal, listProposals } from "./proposals/reading.ts";
export { createReport } from "./proposals/reports.ts";
export { closeProposal, previewRevoke, revokeProposal } from "./proposals/revoking.ts";
export {
  createProposal,
  deleteProposal,
  submitProposal,
  updateProposal,
  validateProposal,
} from "./proposals/writing.ts";
export { addReference, removeReference, updateReference } from "./references/references.ts";
export { readMore } from "./replies/kept-replies.ts";
export { addComment } from "./reviews/add-comment.ts";
export { getRoundDiff, getTaskHistory } from "./reviews/history.ts";
export { reopenTask, resumeTask } from "./reviews/reopening.ts";
export { markAcceptanceCriteria, reviewTask, unmarkCriterion, verifyTask } from "./reviews/reviewing.ts";
export { listMentionables, searchMentionables } from "./search/mentionables.ts";
export { search, searchPage } from "./search/search.ts";
export {
  createSession,
  getSession,
  listAgentSessions,
  listSessions,
  listTaskSessions,
  reopenSession,
} from "./sessions/sessions.ts";
export { getTaskGraph, getTaskTotals, listTaskCards } from "./tasks/board.ts";
export { checkInToTask, checkOutOfTask, closeSession, heartbeat } from "./tasks/checkins.ts";
export { assignTask, assignTaskToPerson, claimTask, releaseTask, renewTaskLease } from "./tasks/claiming.ts";
export { createTasks } from "./tasks/creating.ts";
export { addDependency, removeDependency, updateTask } from "./tasks/editing.ts";
export { askQuestion } from "./tasks/questions.ts";
export { getTask, listAvailableTasks, listTasks, listUnblockedTasks } from "./tasks/reading.ts";
export { closeTask, deleteTask } from "./tasks/removing.ts";
export { attachChange, finishTask, reportWork, selfCheckCriteria, submitTask } from "./tasks/working.ts";
export { createWebhook, deleteWebhook, listWebhookDeliveries, listWebhooks, testWebhook } from "./webhooks/webhooks.ts";
