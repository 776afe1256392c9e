import { createHash, randomUUID } from "node:crypto";
import { sql, type TableMetadata } from "kysely";
import { keepReply } from "../../src/features/replies/kept-replies.ts";
import { sharedDatabase } from "../support/database.ts";
import { commitOf, daemonOf } from "../support/delivery.ts";
import { hostOf } from "../support/hosts.ts";
import { createWorld, LONG_ENOUGH, question, taskInput } from "../support/world.ts";

/** A company that holds one record of every kind, each in a state that lets a call get as far as its last uuid. */
export async function furnish() {
  const world = await createWorld();
  const { lead, projectUuid } = world;
  const agent = await world.agent("admin");
  const { api } = agent;
  const ideaUuid = await world.idea();
  await api.claimIdea({ ideaUuid });
  const round = await api.startElaboration({ ideaUuid, depth: "minimal", questions: [question("q")] });
  const { proposalUuid } = await world.draftProposal(agent);
  const drafts = await api.getProposal({ proposalUuid });
  const { documentUuids } = await world.approvedProposal(agent);
  const { uuid: sessionUuid } = await api.createSession({ name: "Worker" });
  const dependency = await world.task();
  await lead.api.closeTask({ taskUuid: dependency });
  const [taskUuid, submitted] = [await world.task({ dependsOnTaskUuids: [dependency] }), await world.task()];
  await api.claimTask({ taskUuid });
  await api.updateTask({ taskUuid, status: "in_progress" });
  await world.submit(agent, submitted);
  const criterionOf = async (uuid) => (await api.getTask({ taskUuid: uuid })).acceptanceCriteriaItems[0].uuid;
  const host = await hostOf(agent);
  await lead.api.instructAgent({ agentUuid: agent.uuid, entityType: "idea", entityUuid: ideaUuid, text: "Go" });
  const turn = await host.take();
  const waiting = await lead.api.instructAgent({ agentUuid: agent.uuid, ...turn.topic, text: "Go on" });

  const { uuid: linked } = await api.createProject({ name: "Linked" });
  const daemon = await daemonOf(agent, { directory: "/linked" }, { "x-chorus-project": linked });
  const [built] = (await api.createTasks({ projectUuid: linked, tasks: [taskInput("Built")] })).tasks;
  await lead.api.assignTask({ taskUuid: built.uuid, agentUuid: agent.uuid });
  const build = await daemon.take();

  const replyId = randomUUID();
  for (const { uuid } of [agent, lead]) await keepReply(world.db, uuid, replyId, '"A long reply"');

  const uuids = {
    keptReply: `${replyId}.2`,
    daemonUuid: daemon.hostUuid,
    buildUuid: build.uuid,
    repositoryUuid: (await lead.api.listRepositories()).repositories[0].uuid,
    hostUuid: host.hostUuid,
    turnUuid: turn.uuid,
    conversationUuid: turn.conversationUuid,
    wake: waiting.waiting[0].uuid,
    projectUuid,
    ideaUuid,
    proposalUuid,
    taskUuid,
    sessionUuid,
    submitted,
    dependency,
    agentUuid: agent.uuid,
    userUuid: lead.uuid,
    otherProject: (await api.createProject({ name: "Other" })).uuid,
    groupUuid: (await api.createProjectGroup({ name: "Group" })).uuid,
    otherIdea: await world.idea(),
    roundUuid: round.uuid,
    documentDraft: drafts.documentDraftIndex[0].uuid,
    taskDraft: drafts.taskDraftIndex[0].uuid,
    documentUuid: documentUuids[0],
    openTask: await world.task(),
    criterion: await criterionOf(taskUuid),
    submittedCriterion: await criterionOf(submitted),
    reference: (await api.addReference({ targetType: "idea", targetUuid: ideaUuid, ...LINK })).uuid,
    notificationUuid: (await api.listNotifications()).notifications[0].uuid,
    memberUuid: (await world.person()).uuid,
    invitationUuid: (await lead.api.createInvitation({ email: "invited@example.test" })).uuid,
    keyUuid: (await lead.api.getAgent({ agentUuid: agent.uuid })).keys[0].uuid,
    webhookUuid: (await lead.api.createWebhook(WEBHOOK)).uuid,
    importUuid: (await api.startImport({ projectUuid, kind: "csv", importCount: 0 })).uuid,
  };
  return { world, agent, uuids };
}

export type Scene = Awaited<ReturnType<typeof furnish>>;
type Name = keyof Scene["uuids"];

/** Stands for one of a scene's uuids. Another company's record in its place is refused, unless `outcome` says otherwise. */
export class Slot {
  constructor(
    readonly name: Name,
    readonly outcome: "refused" | "warned" | "matches nothing" | "ignored" = "refused",
  ) {}
}
const $ = (name: Name, outcome?: Slot["outcome"]) => new Slot(name, outcome);
const own = (name: Name) => ({ [name]: $(name) });

const LINK = { type: "docs", url: "https://example.test/", title: "Link" };
/** Nothing sends to it: these tests run no background work. */
export const WEBHOOK = { url: "http://127.0.0.1/hook/", format: "standard" };
const [project, group, idea, proposal, document, task, session, agent, notification] = (
  ["project", "group", "idea", "proposal", "document", "task", "session", "agent", "notification"] as const
).map((noun) => own(`${noun}Uuid`));
const tasksOfProject = { ...project, proposalUuids: [$("proposalUuid")] };
const selection = { ...project, taskUuids: [$("taskUuid")] };
const asWorker = { ...task, sessionUuid: $("sessionUuid", "warned") };
const selfChecks = [{ uuid: $("criterion"), devStatus: "passed", devEvidence: "Seen" }];
const underReview = { taskUuid: $("submitted"), criteria: [{ uuid: $("submittedCriterion"), status: "passed" }] };
const onIdea = { targetType: "idea", targetUuid: $("ideaUuid") };
const nearTask = { entityType: "task", entityUuid: $("taskUuid") };
const [host, turn, conversation] = [own("hostUuid"), own("turnUuid"), own("conversationUuid")];
export const COMMIT = commitOf("any");
const BUILD = { branch: "chorus/task", start: COMMIT, brings: [], leftOut: [], changesNothing: false };
const CLONE = { name: "repo", clone: "clone", defaultBase: "main", hasChecks: true };
const documentDraft = { type: "prd", title: "Draft", content: LONG_ENOUGH };
const IMPORTED = {
  title: "Item",
  status: "open",
  criteria: [{ description: "It works" }],
  source: { id: "1", title: "Item", origin: null, list: 0 },
};

/** By who may call it, each operation with arguments that fill every uuid it takes. */
const OPERATIONS: Record<string, Record<string, object>> = {
  anyone: {
    getMe: {},
    registerHost: { client: "codex", machine: "desktop", directory: "/repo" },
    removeHost: host,
    takeTurn: { ...host, turnUuid: "7b0f6a52-3c1d-4e8a-9f25-0d6c4b1a8e73" },
    reportTurn: { ...turn, number: 1, output: [{ type: "text", text: "Hello" }] },
    surveyRepository: host,
    endTurn: { ...turn, outcome: "done" },
    search: { q: "task", scope: "project", scopeUuid: $("projectUuid") },
    searchPage: { query: "task", scope: "group", scopeUuid: $("groupUuid") },
    checkin: {},
    readMore: { from: $("keptReply") },
    getMyAssignments: {},
    getNotificationPreferences: {},
    setNotificationPreferences: {},
    getUnreadCount: {},
    pullNotifications: {},
    listNotifications: project,
    readAllNotifications: project,
    markNotificationsRead: notification,
    readNotification: notification,
    archiveNotification: notification,
    createSession: { name: "Session" },
    listSessions: {},
    getSession: session,
    heartbeat: session,
    closeSession: session,
    reopenSession: session,
    checkInToTask: { ...session, ...task },
    checkOutOfTask: { ...session, ...task },
  },
  people: {
    getInbox: {},
    listIdeaWaits: project,
    markMorningReportSeen: {},
    getTaskUsage: task,
    listRepositories: {},
    linkRepository: { ...project, ...own("repositoryUuid") },
    resumeRepository: own("repositoryUuid"),
    getIdeaStops: idea,
    listSelectableTasks: tasksOfProject,
    listTaskQueues: project,
    previewTaskDevelopment: selection,
    startTaskDevelopment: selection,
    stopTaskDevelopment: selection,
    getIdeaShipment: idea,
    getProjectShipment: project,
    shipIdea: { ...idea, how: "merge", head: COMMIT },
    shipProject: { ...project, how: "merge", head: COMMIT },
    fixIdea: idea,
    fixProject: project,
    dismissIdeaDelivery: idea,
    dismissProjectDelivery: project,
    listAgentStates: {},
    listOnlineAgents: {},
    setWakeSettings: { ...agent, turnMinutes: 30 },
    instructAgent: { ...agent, ...nearTask, text: "Go" },
    listConversations: { ...agent, ...project, entityUuid: $("ideaUuid") },
    getConversation: conversation,
    listTurns: conversation,
    getTurnOutput: turn,
    interruptConversation: conversation,
    resumeConversation: conversation,
    dismissPause: conversation,
    allowWakes: { ...conversation, wakeUuids: [$("wake")] },
    dismissWakes: { ...conversation, wakeUuids: [$("wake")] },
    getIdeaUsage: idea,
    listDesks: project,
    listActors: {},
    getAccount: {},
    listMembers: {},
    disableMember: { userUuid: $("memberUuid") },
    enableMember: { userUuid: $("memberUuid") },
    listInvitations: {},
    createInvitation: { email: "new@example.test" },
    revokeInvitation: own("invitationUuid"),
    listAssignees: { for: "task" },
    listAgents: {},
    createAgent: { name: "Agent" },
    getAgent: agent,
    updateAgent: { ...agent, name: "Renamed" },
    deleteAgent: agent,
    listAgentSessions: agent,
    createApiKey: agent,
    revokeApiKey: own("keyUuid"),
    createWebhook: WEBHOOK,
    listWebhooks: {},
    testWebhook: own("webhookUuid"),
    listWebhookDeliveries: own("webhookUuid"),
    deleteWebhook: own("webhookUuid"),
    startDevelopment: idea,
    requestYolo: idea,
    previewRevoke: proposal,
    deleteProposal: proposal,
    assignTaskToPerson: { taskUuid: $("openTask"), ...own("userUuid") },
    resumeTask: task,
    unmarkCriterion: { ...task, criterionUuid: $("criterion") },
  },
  "project:read": {
    listProjects: {},
    listPrefixes: {},
    // Anyone may call it, but the answer takes read on what the key names.
    resolveKey: { key: "PROJ" },
    listProjectsOfClone: { clone: "clone" },
    listProjectGroups: {},
    getProject: project,
    getProjectStats: project,
    getExportHead: project,
    getAvailableWork: project,
    listActivity: { ...project, targetUuid: $("ideaUuid", "matches nothing") },
    getProjectGroup: group,
    getGroupDashboard: group,
  },
  "project:write": {
    createProject: { name: "Project", ...group },
    updateProject: { ...project, name: "Renamed" },
    moveProjectToGroup: { ...project, ...group },
    linkClone: { ...project, repository: CLONE, location: "desktop:/repo" },
    createProjectGroup: { name: "Group" },
    updateProjectGroup: { ...group, name: "Renamed" },
    deleteProjectGroup: group,
  },
  "project:admin": { deleteProject: project },
  "idea:read": {
    getIdeaDelivery: idea,
    listIdeaDeliveries: project,
    listIdeas: project,
    listAvailableIdeas: project,
    getIdeaTracker: project,
    getIdea: idea,
    getElaboration: idea,
    previewIdeaMove: { ...idea, targetProjectUuid: $("otherProject") },
    listPossibleParents: { ...project, childUuid: $("ideaUuid") },
    answerElaboration: { ...idea, ...own("roundUuid"), answers: [{ questionId: "q", selectedOptionId: "a" }] },
    addComment: { ...onIdea, content: "Comment" },
    listComments: onIdea,
  },
  "idea:write": {
    createIdea: { ...project, title: "Idea", parentUuid: $("ideaUuid") },
    editIdea: { ...idea, title: "Renamed", parentUuid: $("otherIdea") },
    claimIdea: idea,
    releaseIdea: idea,
    moveIdea: { ...idea, targetProjectUuid: $("otherProject") },
    startElaboration: { ...idea, depth: "minimal", questions: [question("q")] },
    skipElaboration: { ...idea, reason: "Clear", answered: [{ ...own("roundUuid"), answers: [] }] },
  },
  "idea:admin": {
    assignIdea: { ...idea, assigneeType: "agent", assigneeUuid: $("agentUuid") },
    resolveElaboration: idea,
    deleteIdea: idea,
  },
  "proposal:read": { listProposals: project, getProposal: proposal },
  "proposal:write": {
    createProposal: { ...project, title: "Proposal", inputType: "idea", inputUuids: [$("ideaUuid")] },
    updateProposal: { ...proposal, title: "Renamed" },
    addDocumentDraft: { ...proposal, ...documentDraft },
    updateDocumentDraft: { ...proposal, draftUuid: $("documentDraft"), title: "Renamed" },
    removeDocumentDraft: { ...proposal, draftUuid: $("documentDraft", "ignored") },
    addTaskDraft: { ...proposal, ...taskInput("Draft") },
    updateTaskDraft: { ...proposal, draftUuid: $("taskDraft"), title: "Renamed" },
    removeTaskDraft: { ...proposal, draftUuid: $("taskDraft", "ignored") },
    validateProposal: proposal,
    submitProposal: proposal,
    rejectProposal: { ...proposal, reviewNote: "No" },
    revokeProposal: proposal,
    assignTask: { taskUuid: $("openTask"), ...agent },
  },
  "proposal:admin": { approveProposal: proposal, closeProposal: { ...proposal, reviewNote: "No" } },
  "document:read": {
    listDocuments: { ...project, ...proposal },
    getDocument: document,
    listDocumentVersions: document,
  },
  "document:write": {
    createDocument: { ...project, ...proposal, ...documentDraft },
    updateDocument: { ...document, title: "Renamed" },
    createReport: { ...proposal, title: "Report", content: "Done" },
    addReference: { ...onIdea, ...LINK },
    updateReference: { uuid: $("reference"), title: "Renamed" },
    removeReference: { uuid: $("reference") },
  },
  "document:admin": { deleteDocument: document },
  "task:read": {
    listImportedItems: { ...project, kind: "csv" },
    getExportPage: { ...project, type: "task" },
    getTaskProgress: task,
    getMorningReport: {},
    getProjectDelivery: project,
    listFinishedBranches: { hostUuid: $("daemonUuid"), names: [] },
    listTasks: tasksOfProject,
    listAvailableTasks: tasksOfProject,
    listUnblockedTasks: tasksOfProject,
    listTaskCards: tasksOfProject,
    getTaskGraph: { ...tasksOfProject, limit: 10, nearUuid: $("taskUuid", "ignored") },
    getTaskTotals: tasksOfProject,
    getTask: task,
    getTaskContext: task,
    getTaskHistory: task,
    listTaskSessions: task,
    getRoundDiff: { taskUuid: $("submitted"), round: 1 },
    // Anyone may call these two, but naming an entity takes read on it.
    searchMentionables: { query: "a", ...nearTask },
    listMentionables: nearTask,
  },
  "task:write": {
    startImport: { ...project, kind: "csv", importCount: 0 },
    addToImport: { ...own("importUuid"), tasks: [IMPORTED] },
    finishImport: own("importUuid"),
    abandonImport: own("importUuid"),
    nameBranches: { ...turn, branch: "chorus/task", ideaBranch: "chorus/idea" },
    submitBuild: { turnUuid: $("buildUuid"), report: "Built.", criteria: selfChecks, commit: COMMIT, build: BUILD },
    reportChecks: turn,
    returnRound: { ...turn, taskUuid: $("submitted"), reason: "It conflicts." },
    reportBrokenBase: { ...turn, message: "It fails." },
    reportSpecs: turn,
    reportShipment: turn,
    reportBranchNews: { ...host, name: "idea-none", head: COMMIT },
    reportLanding: { ...host, head: COMMIT, rounds: [{ taskUuid: COMMIT, round: 1, commit: COMMIT }] },
    attachTurnChange: { ...turn, taskUuid: $("submitted"), round: 1, commit: "abcdef1" },
    createTasks: {
      ...project,
      ...proposal,
      tasks: [taskInput("Task", { dependsOnTaskUuids: [$("openTask", "warned")] })],
    },
    updateTask: { ...asWorker, addDependsOn: [$("dependency", "warned")], removeDependsOn: [$("openTask", "warned")] },
    addDependency: { ...task, dependsOnUuid: $("openTask") },
    removeDependency: { ...task, dependsOnUuid: $("dependency") },
    claimNextTask: { ...tasksOfProject, sessionUuid: asWorker.sessionUuid },
    claimTask: { ...asWorker, taskUuid: $("openTask") },
    releaseTask: asWorker,
    renewTaskLease: asWorker,
    askQuestion: { ...asWorker, question: "Which?" },
    reportWork: { ...asWorker, report: "Report" },
    selfCheckCriteria: { ...asWorker, criteria: selfChecks },
    submitTask: asWorker,
    finishTask: { ...asWorker, report: "Report", criteria: selfChecks },
    attachChange: { ...asWorker, taskUuid: $("submitted"), commit: "abcdef1" },
  },
  "task:admin": {
    allowFinishedItems: own("importUuid"),
    markAcceptanceCriteria: underReview,
    reviewTask: { ...underReview, verdict: "pass", notes: "Good" },
    verifyTask: task,
    reopenTask: task,
    closeTask: task,
    deleteTask: task,
  },
};

export const ROWS = Object.entries(OPERATIONS).flatMap(([needs, rows]) =>
  Object.entries(rows).map(([name, args]) => ({ name, needs, args })),
);

/** The report names records of every kind, so its row's permission alone is not enough. */
export const ALSO_NEEDS: Record<string, string[]> = {
  getMorningReport: ["idea:read", "proposal:read", "document:read", "project:read"],
};

/** Where a sibling field names a uuid's kind, each other kind is tried too. */
const KINDS = ["idea", "proposal", "task", "document"] as const;
export const VARIANTS = [
  ...KINDS.flatMap((kind) => {
    const [needs, target] = [`${kind}:read`, { targetType: kind, targetUuid: $(`${kind}Uuid`) }];
    return [
      { name: "addComment", needs, args: { ...target, content: "VERDICT: PASS" } },
      { name: "listComments", needs, args: target },
      { name: "getExportPage", needs, args: { ...project, type: kind, list: "comments" } },
      { name: "searchMentionables", needs, args: { query: "", entityType: kind, entityUuid: target.targetUuid } },
      ...(kind === "document" ? [] : [{ name: "addReference", needs: "document:write", args: { ...target, ...LINK } }]),
    ];
  }),
  { name: "assignIdea", needs: "idea:admin", args: { ...idea, assigneeType: "user", assigneeUuid: $("userUuid") } },
  { name: "deleteProjectGroup", needs: "project:admin", args: { ...group, deleteProjects: true } },
  {
    name: "createProposal",
    needs: "proposal:write",
    args: { ...project, title: "Proposal", inputType: "document", inputUuids: [$("documentUuid")] },
  },
];

export function mapSlots(value: unknown, fill: (slot: Slot, path: string) => unknown, path = "") {
  if (value instanceof Slot) return fill(value, path);
  if (Array.isArray(value)) return value.map((item) => mapSlots(item, fill, `${path}[]`));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapSlots(item, fill, `${path}.${key}`)]));
}

let tables: TableMetadata[] | undefined;

/** A digest of every row that a company has. Using a key stamps it, which is left out. */
export async function contentsOf({ world }: Scene): Promise<string> {
  const { db } = await sharedDatabase();
  const { uuid } = await world.db.selectFrom("companies").select("uuid").executeTakeFirstOrThrow();
  tables ??= (await db.introspection.getTables()).filter(({ columns }) =>
    columns.some((c) => c.name === "companyUuid"),
  );
  const selects = tables.map(
    ({ name }) =>
      sql`select (to_jsonb(t) - 'lastUsedAt')::text as row from ${sql.table(name)} t where "companyUuid" = ${uuid}`,
  );
  const { rows } = await sql`${sql.join(selects, sql` union all `)} order by 1`.execute(db);
  return createHash("sha256").update(JSON.stringify(rows)).digest("hex");
}
