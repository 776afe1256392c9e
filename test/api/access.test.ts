import { createHash } from "node:crypto";
import { sql, type TableMetadata } from "kysely";
import { beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { PERMISSIONS } from "../../src/core/permissions.ts";
import { CATALOGUE } from "../../src/server/catalogue.ts";
import { metadataOf } from "../../src/server/schemas.ts";
import type { Agent } from "../support/clients.ts";
import { sharedDatabase } from "../support/database.ts";
import { createWorld, LONG_ENOUGH, question, taskInput } from "../support/world.ts";

/** A company that holds one record of every kind, each in a state that lets a call get as far as its last uuid. */
async function furnish() {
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

  const uuids = {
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
    keyUuid: (await lead.api.getAgent({ agentUuid: agent.uuid })).keys[0].uuid,
  };
  return { world, agent, uuids };
}

type Scene = Awaited<ReturnType<typeof furnish>>;
type Name = keyof Scene["uuids"];

/** Stands for one of a scene's uuids. Another company's record in its place is refused, unless `outcome` says otherwise. */
class Slot {
  constructor(
    readonly name: Name,
    readonly outcome: "refused" | "warned" | "matches nothing" | "ignored" = "refused",
  ) {}
}
const $ = (name: Name, outcome?: Slot["outcome"]) => new Slot(name, outcome);
const own = (name: Name) => ({ [name]: $(name) });

const LINK = { type: "docs", url: "https://example.test/", title: "Link" };
const [project, group, idea, proposal, document, task, session, agent, notification] = (
  ["project", "group", "idea", "proposal", "document", "task", "session", "agent", "notification"] as const
).map((noun) => own(`${noun}Uuid`));
const tasksOfProject = { ...project, proposalUuids: [$("proposalUuid")] };
const asWorker = { ...task, sessionUuid: $("sessionUuid", "warned") };
const selfChecks = [{ uuid: $("criterion"), devStatus: "passed", devEvidence: "Seen" }];
const underReview = { taskUuid: $("submitted"), criteria: [{ uuid: $("submittedCriterion"), status: "passed" }] };
const onIdea = { targetType: "idea", targetUuid: $("ideaUuid") };
const nearTask = { entityType: "task", entityUuid: $("taskUuid") };
const documentDraft = { type: "prd", title: "Draft", content: LONG_ENOUGH };

/** By who may call it, each operation with arguments that fill every uuid it takes. */
const OPERATIONS: Record<string, Record<string, object>> = {
  anyone: {
    getMe: {},
    search: { q: "task", scope: "project", scopeUuid: $("projectUuid") },
    searchPage: { query: "task", scope: "group", scopeUuid: $("groupUuid") },
    checkin: {},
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
    listActors: {},
    listAssignees: { for: "task" },
    listAgents: {},
    createAgent: { name: "Agent" },
    getAgent: agent,
    updateAgent: { ...agent, name: "Renamed" },
    deleteAgent: agent,
    listAgentSessions: agent,
    createApiKey: agent,
    revokeApiKey: own("keyUuid"),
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
    listProjectGroups: {},
    getProject: project,
    getProjectStats: project,
    getAvailableWork: project,
    listActivity: { ...project, targetUuid: $("ideaUuid", "matches nothing") },
    getProjectGroup: group,
    getGroupDashboard: group,
  },
  "project:write": {
    createProject: { name: "Project", ...group },
    updateProject: { ...project, name: "Renamed" },
    moveProjectToGroup: { ...project, ...group },
    createProjectGroup: { name: "Group" },
    updateProjectGroup: { ...group, name: "Renamed" },
    deleteProjectGroup: group,
  },
  "project:admin": { deleteProject: project },
  "idea:read": {
    listIdeas: project,
    listAvailableIdeas: project,
    getIdeaTracker: project,
    getIdea: idea,
    getElaboration: idea,
    previewIdeaMove: idea,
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
    skipElaboration: { ...idea, reason: "Clear" },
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
    listTasks: tasksOfProject,
    listAvailableTasks: tasksOfProject,
    listUnblockedTasks: tasksOfProject,
    listTaskCards: tasksOfProject,
    getTaskGraph: tasksOfProject,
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
    reportWork: { ...asWorker, report: "Report" },
    selfCheckCriteria: { ...asWorker, criteria: selfChecks },
    submitTask: asWorker,
    finishTask: { ...asWorker, report: "Report", criteria: selfChecks },
    attachChange: { ...asWorker, taskUuid: $("submitted"), commit: "abcdef1" },
  },
  "task:admin": {
    markAcceptanceCriteria: underReview,
    reviewTask: { ...underReview, verdict: "pass", notes: "Good" },
    verifyTask: task,
    reopenTask: task,
    closeTask: task,
    deleteTask: task,
  },
};

const ROWS = Object.entries(OPERATIONS).flatMap(([needs, rows]) =>
  Object.entries(rows).map(([name, args]) => ({ name, needs, args })),
);

/** Where a sibling field names a uuid's kind, each other kind is tried too. */
const KINDS = ["idea", "proposal", "task", "document"] as const;
const VARIANTS = [
  ...KINDS.flatMap((kind) => {
    const [needs, target] = [`${kind}:read`, { targetType: kind, targetUuid: $(`${kind}Uuid`) }];
    return [
      { name: "addComment", needs, args: { ...target, content: "VERDICT: PASS" } },
      { name: "listComments", needs, args: target },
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

function mapSlots(value: unknown, fill: (slot: Slot, path: string) => unknown, path = "") {
  if (value instanceof Slot) return fill(value, path);
  if (Array.isArray(value)) return value.map((item) => mapSlots(item, fill, `${path}[]`));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapSlots(item, fill, `${path}.${key}`)]));
}

function slotsOf(args: object): Map<string, Slot> {
  const slots = new Map<string, Slot>();
  mapSlots(args, (slot, path) => slots.set(path, slot));
  return slots;
}

function uuidPaths(schema, path = ""): string[] {
  if (metadataOf(schema).entity) return [path];
  if (schema instanceof z.ZodArray) return uuidPaths(schema.element, `${path}[]`);
  if (schema instanceof z.ZodPipe) return uuidPaths(schema.in, path);
  if (schema instanceof z.ZodObject)
    return Object.entries(schema.shape).flatMap(([key, field]) => uuidPaths(field, `${path}.${key}`));
  return schema.unwrap ? uuidPaths(schema.unwrap(), path) : [];
}

/** A digest of every row that a company has. Using a key stamps it, which is left out. */
async function contentsOf({ world }: Scene): Promise<string> {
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

let tables: TableMetadata[] | undefined;
let ours: Scene;
let theirs: Scene;
let theirContents: string;

beforeAll(async () => {
  [ours, theirs] = [await furnish(), await furnish()];
  theirContents = await contentsOf(theirs);
});

const toolOf = (name: string) => CATALOGUE.find(([known]) => known === name)?.[1].tool;

test("every operation has a row, which fills every uuid that it takes", () => {
  expect(ROWS.map(({ name }) => name).sort()).toEqual(CATALOGUE.map(([name]) => name).sort());
  for (const [name, { input }] of CATALOGUE) {
    const filled = [...slotsOf(ROWS.find((row) => row.name === name).args).keys()];
    expect(filled, name).toEqual(expect.arrayContaining(uuidPaths(input)));
  }
});

test("an agent that holds all but the needed permission is refused, over REST and MCP, and nothing changes", async () => {
  const lacking = new Map<string, Agent>([["people", ours.agent]]);
  for (const needed of PERMISSIONS)
    lacking.set(needed, await ours.world.agent(PERMISSIONS.filter((p) => p !== needed)));
  const before = await contentsOf(ours);

  for (const { name, needs, args } of [...ROWS, ...VARIANTS].filter((row) => row.needs !== "anyone")) {
    const [caller, given, tool] = [lacking.get(needs), mapSlots(args, (slot) => ours.uuids[slot.name]), toolOf(name)];
    const [code, words] = needs === "people" ? ["FORBIDDEN", "Only a person"] : ["PERMISSION_DENIED", needs];
    await expect(caller.api[name](given), name).rejects.toMatchObject({ status: 403, code });
    if (tool) await expect(caller.text(tool, given), name).rejects.toThrow(words);
  }
  expect(await contentsOf(ours)).toBe(before);
});

test("the needed permission alone is enough, and without a key nothing is", async () => {
  const holding = new Map<string, Agent>([["anyone", await ours.world.agent([])]]);
  for (const needed of PERMISSIONS) holding.set(needed, await ours.world.agent([needed]));

  for (const { name, needs, args } of ROWS) {
    const given = mapSlots(args, () => "no-such-uuid");
    const outcome = await (holding.get(needs) ?? ours.world.lead).api[name](given).catch((error) => error);
    if (slotsOf(args).size > 0) expect(outcome, name).toMatchObject({ status: 404 });
    else expect(outcome, name).not.toBeInstanceOf(Error);
    await expect(ours.agent.api[name](given, { authorization: "" }), name).rejects.toMatchObject({ status: 401 });
  }
});

function* foreignCalls(refused: boolean) {
  for (const { name, needs, args } of [...ROWS, ...VARIANTS]) {
    for (const [path, slot] of slotsOf(args)) {
      if ((slot.outcome === "refused") !== refused) continue;
      const given = (scene: Scene) => mapSlots(args, ({ name }, at) => (at === path ? theirs : scene).uuids[name]);
      yield { label: name + path, name, needs, slot, given };
    }
  }
}

test("another company's uuid, in any place, reads as not found and changes nothing", async () => {
  const before = await contentsOf(ours);
  for (const { label, name, needs, given } of foreignCalls(true)) {
    const tool = toolOf(name);
    const refusal = await (needs === "people" ? ours.world.lead : ours.agent).api[name](given(ours)).catch((e) => e);
    expect.soft(refusal, label).toMatchObject({ status: 404, code: "NOT_FOUND" });
    if (tool) await expect(ours.agent.text(tool, given(ours)), label).rejects.toThrow(/^[\w ]+ not found/);
  }
  expect(await contentsOf(ours)).toBe(before);
  expect(await contentsOf(theirs)).toBe(theirContents);
});

test("where a bad uuid stops nothing, another company's is treated as one that does not exist", async () => {
  for (const { label, name, slot, given } of foreignCalls(false)) {
    // These writes use up the task that they work on.
    const scene = ["releaseTask", "submitTask", "finishTask", "claimNextTask"].includes(name) ? await furnish() : ours;
    const result = await scene.agent.api[name](given(scene));
    if (slot.outcome === "warned") expect(result.warnings?.join(), label).toMatch(/(Task|Session) not found/);
    if (slot.outcome === "matches nothing") expect(result.rows, label).toEqual([]);
  }
  expect(await contentsOf(theirs)).toBe(theirContents);
});

test("no list shows another company's records, and no reply a row number or a company", async () => {
  const { uuid: company } = await ours.world.db.selectFrom("companies").select("uuid").executeTakeFirstOrThrow();
  const hidden = new RegExp(['"seq"', "companyUuid", company, ...Object.values(theirs.uuids)].join("|"));
  const reads = CATALOGUE.filter(([, { effect }]) => effect === "read").map(([name]) => name);
  await ours.agent.api.attachChange({ taskUuid: ours.uuids.submitted, commit: "abcdef1", diff: "+a" });
  for (const { name, needs, args } of ROWS.filter((row) => reads.includes(row.name))) {
    const caller = needs === "people" ? ours.world.lead : ours.agent;
    const result = await caller.api[name](mapSlots(args, (slot) => ours.uuids[slot.name]));
    expect(JSON.stringify(result), name).not.toMatch(hidden);
  }
});
