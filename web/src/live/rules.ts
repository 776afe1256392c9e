import type { EntityType } from "../../../src/contract/vocabulary.ts";
import type { Input, OperationName, Result } from "../api/types.ts";

/**
 * A kind of record, or something of which the notification stream tells: the work of the person's own agents,
 * output that may have been missed, and the person's notifications.
 */
export type Kind = EntityType | "own_agents" | "missed_output" | "notifications";

/** A record or its uuid, as a field of a result holds it, or a list of such. */
export type Named = string | { uuid: string } | null | undefined | Named[];

/** What makes a read stale. */
export interface Rule<In, Out> {
  /** The field of the input that names the record which the read is about. A change to that record counts. */
  about?: keyof In;
  /** A change to any record of these kinds counts: in the read's project if it has one, and otherwise anywhere. */
  follows?: Kind[];
  /**
   * The read's project, unless it is `about` one. A change to the project itself counts too, because a move or a
   * deletion announces the project and not each record in it.
   */
  project?(result: Out): Named;
  /** Other records from which the result takes something, such as a name that can change. */
  shows?(result: Out): Named[];
}

const WORK: Kind[] = ["idea", "proposal", "task"];
const CONTENTS: Kind[] = [...WORK, "document"];
/** A link or a hold changes the project, and a host that comes or goes changes its agent. */
const DELIVERY: Kind[] = ["project", "agent"];
/** Where a branch is on its way depends on its tasks, on the hosts that are online, and on a reviewer that was paused. */
const SHIPPING: Kind[] = [...WORK, ...DELIVERY, "own_agents"];
/** The Inbox holds such branches, and whatever else of the work or of the person's agents needs them. */
const INBOX = SHIPPING;

const project = ({ project }: { project: Named }): Named => project;
const creator = ({ createdBy }: { createdBy: Named }): Named => createdBy;
const author = ({ author }: { author: Named }): Named => author;

function peopleOf({ createdBy, assignee, references }: Result<"getIdea" | "getTask">): Named[] {
  return [createdBy, assignee, assignee?.assignedBy, references.map(creator)];
}

function partsOfWake({ actor, entityUuid }: { actor: Named; entityUuid: Named }): Named[] {
  return [actor, entityUuid];
}

function partsOfConversation({ agent, entityUuid, projectUuid, waiting }: Result<"getConversation">): Named[] {
  return [agent, entityUuid, projectUuid, waiting.map(partsOfWake)];
}

function partsOfShipment({ tasks, closedTasks, brings, verdict }: Result<"getIdeaShipment">): Named[] {
  return [
    tasks.map((task) => [task, task.verifiedBy, task.verdicts.map(author)]),
    closedTasks,
    brings.map((task) => [task, task.ideaUuid]),
    verdict?.author,
  ];
}

/** Every read that the app keeps. The hooks take no other, so a new read does not compile until it has a rule here. */
export const RULES = {
  getAccount: { shows: (account) => [account] },
  getConversation: { about: "conversationUuid", follows: ["own_agents"], shows: partsOfConversation },
  getDocument: { about: "documentUuid", project, shows: ({ createdBy, proposalUuid }) => [createdBy, proposalUuid] },
  getElaboration: {
    about: "ideaUuid",
    shows: ({ rounds }) =>
      rounds.map((round) => [round.createdBy, round.questions.map(({ answer }) => answer?.answeredBy)]),
  },
  getGroupDashboard: { about: "groupUuid", follows: [...CONTENTS, "project"] },
  getIdea: {
    about: "ideaUuid",
    follows: CONTENTS,
    project,
    // A proposal with two source ideas moves with either, so it and its reports may lie in another project.
    shows: (idea) => [
      peopleOf(idea),
      idea.proposals.map(({ uuid, projectUuid }) => [uuid, projectUuid]),
      idea.reports.map((report) => [report, report.createdBy]),
    ],
  },
  getIdeaDelivery: { about: "ideaUuid", follows: SHIPPING },
  getIdeaShipment: { about: "ideaUuid", shows: partsOfShipment },
  getIdeaStops: { about: "ideaUuid", follows: ["proposal", ...DELIVERY] },
  getIdeaTracker: { about: "projectUuid", follows: INBOX, shows: ({ rows }) => rows.map(({ assignee }) => assignee) },
  getIdeaUsage: { about: "ideaUuid", follows: ["agent", "own_agents"] },
  getInbox: { follows: INBOX, shows: ({ rows }) => rows.map((item) => item.entityUuid) },
  getMe: { shows: (me) => [me] },
  getMorningReport: { follows: [...WORK, ...DELIVERY, "own_agents"] },
  getNotificationPreferences: {},
  getProject: { about: "projectUuid" },
  getProjectDelivery: { about: "projectUuid", follows: SHIPPING },
  getProjectGroup: { about: "groupUuid", follows: ["project"] },
  getProjectShipment: { about: "projectUuid", shows: partsOfShipment },
  getProjectStats: { about: "projectUuid", follows: CONTENTS },
  getProposal: {
    about: "proposalUuid",
    follows: CONTENTS,
    project,
    shows: ({ createdBy, review, inputUuids, verdicts, references }) => [
      createdBy,
      review?.reviewedBy,
      inputUuids,
      verdicts.map(author),
      references.map(creator),
    ],
  },
  readMore: {},
  getRoundDiff: { about: "taskUuid" },
  getTask: {
    about: "taskUuid",
    follows: ["task", "session"],
    project,
    shows: (task) => [peopleOf(task), task.queuedBy, task.proposalUuid],
  },
  getTaskGraph: { about: "projectUuid", follows: ["task", "proposal"] },
  getTaskProgress: { about: "taskUuid", follows: [...DELIVERY, "own_agents"] },
  getTaskHistory: {
    about: "taskUuid",
    follows: ["idea", "document"],
    shows: ({ changes, carriedFailures, attempts, rounds }) => [
      changes,
      carriedFailures.map(author),
      attempts.map(({ agent }) => agent),
      rounds.map(({ submittedBy, verifiedBy, endedBy, verdicts }) => [
        submittedBy,
        verifiedBy,
        endedBy,
        verdicts.map(author),
      ]),
    ],
  },
  getTaskTotals: { about: "projectUuid", follows: ["task", "proposal"] },
  getTaskUsage: { about: "taskUuid", follows: ["agent", "own_agents"] },
  getTurnOutput: { about: "turnUuid", follows: ["own_agents", "missed_output"] },
  getUnreadCount: { follows: ["notifications"] },
  // An entry keeps the names that it was written with.
  listActivity: { about: "projectUuid", follows: CONTENTS },
  listActors: { follows: ["agent", "user"] },
  listAgents: { follows: ["agent"], shows: ({ rows }) => rows.map(({ owner }) => owner) },
  listAgentSessions: {
    about: "agentUuid",
    follows: ["session", "task"],
    shows: ({ rows }) => rows.map(({ checkins }) => checkins.map(({ projectUuid }) => projectUuid)),
  },
  listAgentStates: { follows: ["agent", "own_agents"] },
  listAssignees: { follows: ["agent", "user"] },
  listComments: { about: "targetUuid", shows: ({ rows }) => rows.map((row) => [row.author, row.authorOwner]) },
  listConversations: { follows: ["own_agents"], shows: ({ rows }) => rows.map(partsOfConversation) },
  listDesks: {
    about: "projectUuid",
    follows: ["task", "session", "agent", "own_agents"],
    shows: ({ desks }) => desks.map(({ topic }) => topic?.entityUuid),
  },
  listDocuments: { about: "projectUuid", follows: ["document", "proposal"] },
  listDocumentVersions: { about: "documentUuid", shows: ({ rows }) => rows.map(creator) },
  listIdeaDeliveries: { about: "projectUuid", follows: SHIPPING },
  listIdeaWaits: { about: "projectUuid", follows: INBOX },
  listInvitations: { follows: ["user"] },
  listMembers: { follows: ["agent", "user"] },
  listMentionables: { about: "entityUuid", shows: ({ rows }) => rows },
  listNotifications: {
    follows: ["notifications"],
    shows: ({ notifications }) => notifications.map(({ entityUuid, projectUuid }) => [entityUuid, projectUuid]),
  },
  listOnlineAgents: { follows: ["agent"] },
  listPossibleParents: { about: "projectUuid", follows: ["idea"] },
  listPrefixes: { follows: ["project"] },
  listProjectGroups: { follows: ["project", "project_group"] },
  listProjects: { follows: [...CONTENTS, "project"] },
  listProposals: { about: "projectUuid", follows: ["proposal"], shows: ({ rows }) => rows.map(creator) },
  listRepositories: { follows: DELIVERY },
  listTaskCards: {
    about: "projectUuid",
    follows: ["task", "proposal", "session"],
    shows: ({ rows }) => rows.map(({ assignee, queuedBy }) => [assignee, queuedBy]),
  },
  listTaskQueues: {
    about: "projectUuid",
    follows: ["task", "agent"],
    shows: ({ queues }) => queues.map(({ person }) => person),
  },
  listTaskSessions: {
    about: "taskUuid",
    follows: ["session"],
    shows: ({ sessions }) => sessions.map((one) => one.agent),
  },
  listTurns: {
    about: "conversationUuid",
    follows: ["own_agents"],
    shows: ({ rows }) => rows.map(({ wakes }) => wakes.map(partsOfWake)),
  },
  // No event tells of a delivery, so Settings asks again while it shows these.
  listWebhookDeliveries: {},
  listWebhooks: {},
  previewIdeaMove: { about: "ideaUuid", follows: [...CONTENTS, "project"] },
  previewRevoke: { about: "proposalUuid", follows: CONTENTS },
  resolveKey: { project: ({ projectUuid }) => projectUuid, shows: (record) => [record] },
  previewTaskDevelopment: { about: "projectUuid", follows: ["task", ...DELIVERY] },
  search: { about: "scopeUuid", shows: ({ results }) => results.map(({ uuid, projectUuid }) => [uuid, projectUuid]) },
  validateProposal: { about: "proposalUuid", follows: ["idea"] },
} satisfies { [Name in OperationName]?: Rule<Input<Name>, Result<Name>> };

export type ReadName = keyof typeof RULES;
