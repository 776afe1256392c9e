import { randomUUID } from "node:crypto";
import { check, daemonOf, TRIAL } from "../../support/delivery.ts";
import { hostOf } from "../../support/hosts.ts";
import { question } from "../../support/world.ts";
import { COMMIT, type Scene, WEBHOOK } from "../every-operation.ts";

/** Makes records in a state that lets an operation do its work, and names the scene's uuids that they stand in for. */
type Stage = (scene: Scene) => Promise<Partial<Scene["uuids"]>>;

const startedImport: Stage = async ({ agent: { api } }) => {
  const { uuid: projectUuid } = await api.createProject({ name: "Spare" });
  return { projectUuid, importUuid: (await api.startImport({ projectUuid, kind: "csv", importCount: 0 })).uuid };
};

const openIdea: Stage = async ({ world }) => ({ ideaUuid: await world.idea() });

const heldIdea: Stage = async (scene) => {
  const idea = await openIdea(scene);
  await scene.agent.api.claimIdea(idea);
  return idea;
};

const askedIdea: Stage = async (scene) => {
  const idea = await heldIdea(scene);
  const round = await scene.agent.api.startElaboration({ ...idea, depth: "minimal", questions: [question("q")] });
  return { ...idea, roundUuid: round.uuid };
};

const answeredIdea: Stage = async (scene) => {
  const idea = await askedIdea(scene);
  await scene.agent.api.answerElaboration({ ...idea, answers: [{ questionId: "q", selectedOptionId: "a" }] });
  return idea;
};

const draftProposal: Stage = async ({ world, agent }) => {
  const made = await world.draftProposal(agent);
  const { documentDraftIndex, taskDraftIndex } = await agent.api.getProposal(made);
  return { ...made, documentDraft: documentDraftIndex[0].uuid, taskDraft: taskDraftIndex[0].uuid };
};

const pendingProposal: Stage = ({ world, agent }) => world.pendingProposal(agent);

const approvedProposal: Stage = async ({ world, agent }) => {
  const { proposalUuid, ideaUuid, documentUuids } = await world.approvedProposal(agent);
  return { proposalUuid, ideaUuid, documentUuid: documentUuids[0] };
};

const openTask: Stage = async ({ world }) => {
  const taskUuid = await world.task();
  return { taskUuid, openTask: taskUuid };
};

const criterionOf = async ({ agent }: Scene, taskUuid: string) =>
  (await agent.api.getTask({ taskUuid })).acceptanceCriteriaItems[0].uuid;

const startedTask: Stage = async (scene) => {
  const { world, agent, uuids } = scene;
  const taskUuid = await world.task({ dependsOnTaskUuids: [uuids.dependency] });
  const { uuid: sessionUuid } = await agent.api.createSession({ name: "Worker" });
  await agent.api.checkInToTask({ taskUuid, sessionUuid });
  await agent.api.updateTask({ taskUuid, sessionUuid, status: "in_progress" });
  return { taskUuid, sessionUuid, criterion: await criterionOf(scene, taskUuid) };
};

const submittedTask: Stage = async (scene) => {
  const { taskUuid, sessionUuid, criterion } = await startedTask(scene);
  await scene.agent.api.submitTask({ taskUuid, sessionUuid });
  return { taskUuid, sessionUuid, criterion, submitted: taskUuid, submittedCriterion: criterion };
};

const passedTask: Stage = async (scene) => {
  const task = await submittedTask(scene);
  await scene.world.lead.api.addComment({ targetType: "task", targetUuid: task.taskUuid, content: "VERDICT: PASS" });
  return task;
};

/** Of the scene's agent, with one more wake waiting. */
async function startTurn({ world, agent }: Scene) {
  const host = await hostOf(agent, { machine: randomUUID() });
  const about = { agentUuid: agent.uuid, entityType: "idea", entityUuid: await world.idea(), text: "Go" };
  await world.lead.api.instructAgent(about);
  let turn = await host.take();
  for (; turn.topic.entityUuid !== about.entityUuid; turn = await host.take()) await turn.end();
  const [{ uuid: wake }] = (await world.lead.api.instructAgent(about)).waiting;
  return {
    turn,
    uuids: { hostUuid: host.hostUuid, turnUuid: turn.uuid, conversationUuid: turn.conversationUuid, wake },
  };
}

const runningTurn: Stage = async (scene) => (await startTurn(scene)).uuids;

const pausedConversation: Stage = async (scene) => {
  const uuids = await runningTurn(scene);
  await scene.world.lead.api.interruptConversation(uuids);
  return uuids;
};

const submittingTurn: Stage = async (scene) => {
  const [{ turn, uuids }, taskUuid] = [await startTurn(scene), await scene.world.task()];
  await turn.call("claim_task", { taskUuid });
  await turn.call("update_task", { taskUuid, status: "in_progress" });
  await turn.call("submit_for_verify", { taskUuid });
  return { ...uuids, submitted: taskUuid };
};

/** A daemon of the scene's agent, in a repository and a project of their own. */
async function startDaemon({ agent }: Scene, registration = {}) {
  const { uuid: projectUuid } = await agent.api.createProject({ name: "Linked" });
  const place = { machine: randomUUID(), repository: { clone: randomUUID() }, ...registration };
  return { projectUuid, daemon: await daemonOf(agent, place, { "x-chorus-project": projectUuid }) };
}

/** A job of the last kind, after those before it have gone well. */
function runningJob(...kinds: string[]): Stage {
  return async (scene) => {
    const { world, agent } = scene;
    const { projectUuid, daemon } = await startDaemon(scene);
    const taskUuid = await world.task({}, { projectUuid });
    await world.lead.api.assignTask({ taskUuid, agentUuid: agent.uuid });
    for (const kind of kinds.slice(0, -1)) await daemon.run(kind);
    const { uuid: turnUuid } = await daemon.take();
    const criterion = await criterionOf(scene, taskUuid);
    return { hostUuid: daemon.hostUuid, turnUuid, buildUuid: turnUuid, submitted: taskUuid, criterion };
  };
}

const specsJob: Stage = async (scene) => {
  const { world, agent } = scene;
  const { projectUuid, daemon } = await startDaemon(scene);
  const ideaUuid = await world.elaboratedIdea(agent, { projectUuid });
  await world.lead.api.instructAgent({ agentUuid: agent.uuid, entityType: "idea", entityUuid: ideaUuid, text: "Plan" });
  await daemon.run("conversation");
  await world.approvedProposal(agent, { projectUuid, inputUuids: [ideaUuid] });
  return { turnUuid: (await daemon.take()).uuid };
};

/** The trial of a finished branch: an idea's, or a project's own. */
function runningTrial(owner: "idea" | "project"): Stage {
  return async (scene) => {
    const { world, agent } = scene;
    const { projectUuid, daemon } = await startDaemon(scene, { kinds: ["build", "check", "merge", "ship"] });
    const ideaUuid = await world.elaboratedIdea(agent, { projectUuid });
    const [taskUuid] =
      owner === "idea"
        ? (await world.approvedProposal(agent, { projectUuid, inputUuids: [ideaUuid] })).taskUuids
        : [await world.task({}, { projectUuid })];
    await world.lead.api.assignTask({ taskUuid, agentUuid: agent.uuid });
    for (const kind of ["build", "check"]) await daemon.run(kind);
    await world.lead.api.reviewTask({ taskUuid, verdict: "pass", notes: "Fine." });
    const { hostUuid } = daemon;
    await agent.api.reportLanding({ hostUuid, head: COMMIT, rounds: [{ taskUuid, round: 1, commit: COMMIT }] });
    return { projectUuid, ideaUuid, hostUuid, turnUuid: (await daemon.take()).uuid };
  };
}

/** Its checks are red on the base, so it can be ordered shipped as well as fixed. */
function triedBranch(owner: "idea" | "project"): Stage {
  return async (scene) => {
    const uuids = await runningTrial(owner)(scene);
    const trial = { ...TRIAL, checks: [check("test", "failed")], fault: "base" };
    await scene.agent.api.reportShipment({ turnUuid: uuids.turnUuid, baseCommit: COMMIT, trial });
    return uuids;
  };
}

const spareAgent: Stage = async ({ world }) => {
  const { uuid: agentUuid } = await world.lead.api.createAgent({ name: "Spare" });
  return { agentUuid, keyUuid: (await world.lead.api.createApiKey({ agentUuid })).uuid };
};

const newSession: Stage = async ({ agent }) => ({
  sessionUuid: (await agent.api.createSession({ name: "Spare" })).uuid,
});

const STAGED: [Stage, ...string[]][] = [
  [openIdea, "claimIdea", "assignIdea", "moveIdea", "deleteIdea"],
  [heldIdea, "releaseIdea", "startElaboration"],
  [askedIdea, "answerElaboration", "skipElaboration"],
  [answeredIdea, "resolveElaboration"],
  [async ({ world, agent }) => ({ ideaUuid: await world.elaboratedIdea(agent) }), "createProposal"],
  [draftProposal, "removeDocumentDraft", "removeTaskDraft", "submitProposal", "deleteProposal"],
  [pendingProposal, "approveProposal", "rejectProposal", "closeProposal"],
  [approvedProposal, "previewRevoke", "revokeProposal", "startDevelopment", "createReport", "deleteDocument"],
  [approvedProposal, "createTasks"],
  [openTask, "assignTask", "assignTaskToPerson", "claimTask", "checkInToTask", "closeTask", "deleteTask"],
  [startedTask, "updateTask", "addDependency", "removeDependency", "checkOutOfTask", "releaseTask"],
  [startedTask, "reportWork", "selfCheckCriteria", "submitTask", "finishTask", "renewTaskLease"],
  [submittedTask, "attachChange", "markAcceptanceCriteria", "reopenTask"],
  [passedTask, "reviewTask", "verifyTask", "unmarkCriterion"],
  [runningTurn, "removeHost", "reportTurn", "endTurn", "interruptConversation", "allowWakes", "dismissWakes"],
  [pausedConversation, "resumeConversation", "dismissPause"],
  [submittingTurn, "attachTurnChange"],
  [runningJob("build"), "surveyRepository", "reportLanding", "nameBranches", "submitBuild", "reportBrokenBase"],
  [runningJob("build", "check"), "reportChecks", "returnRound"],
  [specsJob, "reportSpecs"],
  [runningTrial("idea"), "reportShipment", "reportBranchNews"],
  [triedBranch("idea"), "getIdeaShipment", "shipIdea", "fixIdea", "dismissIdeaDelivery"],
  [triedBranch("project"), "getProjectShipment", "shipProject", "fixProject", "dismissProjectDelivery"],
  [spareAgent, "updateAgent", "deleteAgent", "revokeApiKey"],
  [newSession, "closeSession"],
  [startedImport, "startImport", "addToImport", "allowFinishedItems", "finishImport", "abandonImport"],
  [async ({ world }) => ({ webhookUuid: (await world.lead.api.createWebhook(WEBHOOK)).uuid }), "deleteWebhook"],
  [
    async (scene) => {
      const session = await newSession(scene);
      await scene.agent.api.closeSession(session);
      return session;
    },
    "reopenSession",
  ],
  [async ({ world }) => ({ memberUuid: (await world.person()).uuid }), "disableMember"],
  [
    async ({ world }) => ({
      invitationUuid: (await world.lead.api.createInvitation({ email: "a@example.test" })).uuid,
    }),
    "revokeInvitation",
  ],
  [async ({ agent }) => ({ projectUuid: (await agent.api.createProject({ name: "Spare" })).uuid }), "deleteProject"],
  [
    async ({ agent }) => ({ groupUuid: (await agent.api.createProjectGroup({ name: "Spare" })).uuid }),
    "deleteProjectGroup",
  ],
  [
    async ({ agent, uuids }) => {
      const link = { type: "docs", url: "https://example.test/", title: "Spare" };
      return {
        reference: (await agent.api.addReference({ targetType: "idea", targetUuid: uuids.ideaUuid, ...link })).uuid,
      };
    },
    "removeReference",
  ],
];

/** By operation, for those that use a record up or need it in another state than the scene's. */
export const STAGES = new Map(STAGED.flatMap(([stage, ...names]) => names.map((name) => [name, stage] as const)));
