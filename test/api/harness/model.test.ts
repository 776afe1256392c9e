import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect } from "vitest";
import { Refused } from "../../support/clients.ts";
import { taskInput, test, type World } from "../../support/world.ts";
import { type Actor, isHeld, isResolved, mayReview, newTask, Refusal, rules, type State } from "./model.ts";
import { evidenceFor, openSession } from "./steps.ts";

const TASKS = 4;
const CODES = [
  "already_claimed",
  "lease_lost",
  "needs_human",
  "verifier_not_allowed",
  "verdict_failed",
  "verdict_required",
  "people_only",
];

const WEIGHTS = {
  ...{ claim: 6, claimNext: 6, start: 3, report: 5, finish: 12, release: 3, checkOut: 2, heartbeat: 2, lapse: 7 },
  ...{ verdict: 5, verify: 6, review: 6, reopen: 4, close: 1, assign: 2, resume: 1 },
  ...{ addDependency: 4, removeDependency: 2, setPolicy: 2, retry: 4 },
};

const pick = (count: number) => fc.noBias(fc.nat(count - 1));
const oneOf = <T>(values: T[]) => pick(values.length).map((index) => values[index]);

const policies = fc.record(
  {
    verifier: oneOf(["any", "independent", "independent", "other_agent", "human"]),
    requireVerdict: oneOf([false, false, true]),
    maxReviewRounds: pick(4),
  },
  { noNullPrototype: true },
);

const steps = fc.record({
  kind: oneOf(Object.entries(WEIGHTS).flatMap(([kind, weight]) => Array<string>(weight).fill(kind))),
  task: pick(12),
  other: pick(TASKS),
  /** Most steps go to a task that is ready for them, or a run would be little but refusals. */
  aimed: oneOf([true, true, true, true, false]),
  actor: oneOf<Actor>([0, 0, 1, 1, 2, "person"]),
  session: oneOf([undefined, 0, 1]),
  attemptsBack: oneOf([0, 0, 0, 1, 2]),
  names: oneOf(["attempt", "session", "both", "neither"]),
  yes: oneOf([true, true, false]),
  commit: oneOf([undefined, "aaaaaaa", "aaaaaaa", "bbbbbbb"]),
  policy: policies,
});

type Step = typeof steps extends fc.Arbitrary<infer Value> ? Value : never;

function aim(state: State, { kind, task, aimed }: Step): number {
  const suits = ({ status, attempts, dependsOn }) => {
    if (["verdict", "verify", "review"].includes(kind)) return status === "to_verify";
    if (kind === "reopen") return (status === "to_verify" || status === "done") && dependsOn.length > 0;
    if (kind === "addDependency") return status !== "open";
    if (kind === "removeDependency") return dependsOn.length > 0;
    return kind === "claim" || (attempts.length > 0 && (status === "open" || isHeld({ status })));
  };
  const suited = [...state.tasks.keys()].filter((index) => aimed && suits(state.tasks[index]));
  return suited[task % suited.length] ?? task % TASKS;
}

async function createCast(world: World) {
  // With another owner, what the acting person takes is not the agents' to work on.
  const owner = await world.person();
  const agents = [];
  for (const rights of ["admin", "admin", "developer"]) agents.push(await world.agent(rights, { owner }));
  return agents;
}

/** A fresh project with fresh sessions. */
async function createStage(world: World, agents, policy: object) {
  const { lead, db } = world;
  const { uuid: projectUuid } = await lead.api.createProject({ name: "Run" });
  await lead.api.updateProject({ projectUuid, policy });
  const inputs = Array.from({ length: TASKS }, (_, index) => taskInput(`${index}`));
  const uuids: string[] = (await lead.api.createTasks({ projectUuid, tasks: inputs })).tasks.map(({ uuid }) => uuid);
  const criteria = await Promise.all(uuids.map(async (taskUuid) => evidenceFor(await lead.api.getTask({ taskUuid }))));
  const sessions = await Promise.all(agents.map((agent) => Promise.all([openSession(agent), openSession(agent)])));
  const actorOf = (uuid) => uuid && (uuid === lead.uuid ? "person" : agents.findIndex((agent) => agent.uuid === uuid));

  /** The stored rows, which are the only place where the blocker counts show. */
  async function observe() {
    const [tasks, attempts, edges, passes, activity] = await Promise.all([
      db.selectFrom("tasks").selectAll().where("uuid", "in", uuids).orderBy("seq").execute(),
      db.selectFrom("attempts").selectAll().where("taskUuid", "in", uuids).orderBy("number").execute(),
      db.selectFrom("task_dependencies").selectAll().where("taskUuid", "in", uuids).execute(),
      db
        .selectFrom("comments")
        .selectAll()
        .where("targetUuid", "in", uuids)
        .where("verdict", "=", "pass")
        .orderBy("seq")
        .execute(),
      db
        .selectFrom("activities")
        .select(["targetUuid", "action"])
        .where("targetUuid", "in", uuids)
        .orderBy("seq")
        .execute(),
    ]);
    return tasks.map(({ uuid, status, assigneeUuid, round, needsHuman, blockerCount, dependentCount }) => ({
      counts: { blockerCount, dependentCount },
      passers: passes.flatMap((row) =>
        row.targetUuid === uuid && row.round === round ? [actorOf(row.authorUuid)] : [],
      ),
      actions: activity.filter((row) => row.targetUuid === uuid).map((row) => row.action as string),
      facts: {
        status,
        assignee: actorOf(assigneeUuid),
        round,
        needsHuman: needsHuman !== null,
        attempts: attempts.filter((row) => row.taskUuid === uuid).map((row) => [actorOf(row.agentUuid), row.outcome]),
        dependsOn: edges.flatMap((edge) => (edge.taskUuid === uuid ? uuids.indexOf(edge.dependsOnUuid) : [])).sort(),
      },
    }));
  }
  return { world, agents, projectUuid, uuids, criteria, sessions, observe };
}

type Stage = Awaited<ReturnType<typeof createStage>>;
type Observed = Awaited<ReturnType<Stage["observe"]>>;

/** A step as the model's rule takes it, and as a call: over MCP for workers, and over REST for the rest. */
function translate(stage: Stage, state: State, step: Step, requestId: string) {
  const { world, agents, projectUuid, uuids, criteria, sessions } = stage;
  const { actor, session, other, yes, names, commit } = step;
  const index = aim(state, step);
  const taskUuid = uuids[index];
  const { attempts, assignee } = state.tasks[index];

  const agent = actor === "person" ? 2 : actor;
  const number = Math.max(1, attempts.length - step.attemptsBack);
  const under = attempts[number - 1];
  const writer =
    under && names !== "neither"
      ? {
          agent: under.agent,
          attempt: names === "session" ? undefined : number,
          session: names === "attempt" ? undefined : (under.session ?? undefined),
        }
      : { agent: step.aimed && typeof assignee === "number" ? assignee : agent };
  const inSession = { agent: under?.agent ?? agent, session: under?.session ?? 0 };
  const claimant = { agent: step.aimed && typeof assignee === "number" ? assignee : agent, session };
  const reviewer = mayReview(actor) ? actor : 0;

  const tool = (who, name, args = {}) => {
    const worker = { attempt: who.attempt, sessionUuid: sessions[who.agent][who.session], requestId };
    return { ruleArgs: [who, commit], call: () => agents[who.agent].text(name, { taskUuid, ...worker, ...args }) };
  };
  const rest = (who: Actor, name, args, ...ruleArgs) => ({
    ruleArgs,
    call: () => (who === "person" ? world.lead : agents[who]).api[name]({ taskUuid, requestId, ...args }),
  });
  const verdict = yes ? "pass" : "fail";
  const comment = { targetType: "task", targetUuid: taskUuid, content: `VERDICT: ${verdict}` };
  const edge = { dependsOnUuid: uuids[other] };
  const calls = {
    claim: tool(claimant, "chorus_claim_task"),
    claimNext: tool({ agent, session }, "chorus_claim_next_task", { projectUuid }),
    start: tool(writer, "chorus_update_task", { status: "in_progress" }),
    report: tool(writer, "chorus_report_work", { report: requestId }),
    finish: tool(writer, "chorus_finish_task", { report: requestId, criteria: criteria[index], commit }),
    release: tool(writer, "chorus_release_task"),
    checkOut: tool(inSession, "chorus_session_checkout_task"),
    heartbeat: tool(inSession, "chorus_session_heartbeat"),
    lapse: { ruleArgs: [], call: () => world.lapse(taskUuid) },
    verdict: rest(actor, "addComment", comment, actor, yes),
    verify: rest(reviewer, "verifyTask", {}, reviewer),
    review: rest(reviewer, "reviewTask", { verdict, notes: "Read." }, reviewer, yes),
    reopen: rest(reviewer, "reopenTask", { force: yes }, reviewer, yes),
    close: rest(reviewer, "closeTask", {}, reviewer),
    assign: rest("person", actor === "person" ? "claimTask" : "assignTask", { agentUuid: agents[agent].uuid }, actor),
    resume: rest("person", "resumeTask", {}),
    addDependency: rest(actor, "addDependency", edge, other, actor),
    removeDependency: rest(actor, "removeDependency", edge, other, actor),
    setPolicy: rest("person", "updateProject", { projectUuid, policy: step.policy }),
  };
  return { index, ...calls[step.kind] };
}

async function attemptCall(call: () => Promise<unknown>) {
  try {
    return { outcome: "ok", result: await call() };
  } catch (error) {
    if (!(error instanceof Refused) || error.status >= 500) throw error;
    return { outcome: CODES.find((code) => error.message.startsWith(`${code}: `)) ?? "other", message: error.message };
  }
}

function predict(state: State, step: Step, index: number, ruleArgs: unknown[]) {
  const next = structuredClone(state);
  try {
    if (step.kind === "setPolicy") next.policy = step.policy;
    else rules[step.kind](next, next.tasks[index], ...ruleArgs);
    return { outcome: "ok", next };
  } catch (error) {
    if (error instanceof Refusal) return { outcome: error.message, next: state };
    throw error;
  }
}

function factsOf({ tasks }: State) {
  return tasks.map(({ status, assignee, rounds, needsHuman, attempts, dependsOn }) => {
    const held = attempts.map(({ agent, outcome }) => [agent, outcome]);
    return { status, assignee, round: rounds.length, needsHuman, attempts: held, dependsOn };
  });
}

/** These read the server's rows alone, so they hold even where the model and the server share a mistake. */
function expectInvariants(before: Observed, after: Observed, step: Step, { policy }: State): void {
  const depthOf = (index: number, depth = 0): number =>
    depth > TASKS ? depth : Math.max(depth, ...after[index].facts.dependsOn.map((next) => depthOf(next, depth + 1)));

  for (const [index, { facts, actions, counts, passers }] of after.entries()) {
    const was = before[index].facts;
    const logged = actions.slice(before[index].actions.length);
    const blockers = facts.dependsOn.filter((other) => !isResolved(after[other].facts));
    const isWorking = ({ status }) => status === "in_progress" || status === "to_verify";
    const started = facts.status === "in_progress" ? was.status !== "in_progress" : isWorking(facts) && !isWorking(was);
    const excused = logged.includes("force_status_change") || logged.includes("lease_restored");

    expect(facts.attempts.filter(([, outcome]) => outcome === null).length, "one open attempt").toBeLessThan(2);
    if (started && !excused) expect(blockers, "no start before the dependencies").toEqual([]);
    if (facts.status === "done" && was.status !== "done") {
      const through = [was.status, ["verify", "review"].includes(step.kind), logged.at(-1)];
      expect(through, "done only through the gate").toEqual(["to_verify", true, "verified"]);
      const verifier = mayReview(step.actor) ? step.actor : 0;
      if (policy.verifier !== "any" && facts.attempts.some(([agent]) => agent === verifier))
        expect(
          passers.filter((by) => by !== verifier && mayReview(by)),
          "no worker is its only judge",
        ).not.toEqual([]);
    }
    if (!isDeepStrictEqual(facts, was)) expect(logged, "each change has its activity row").not.toEqual([]);
    expect(depthOf(index), "no cycle").toBeLessThan(TASKS);
    expect(counts, "stored counts agree with the edges").toEqual({
      blockerCount: blockers.length,
      dependentCount: after.filter((other) => other.facts.dependsOn.includes(index)).length,
    });
  }
}

async function play(stage: Stage, policy: State["policy"], run: Step[], seen: Set<string>): Promise<void> {
  let state: State = { policy, tasks: Array.from({ length: TASKS }, newTask) };
  let before = await stage.observe();
  const succeeded = [];

  async function retry({ task }: Step) {
    const earlier = succeeded.at(-1 - (task % succeeded.length));
    if (!earlier) return;
    const { call, result, claimed } = earlier;
    const hasEnded = claimed && state.tasks[claimed.index].attempts[claimed.number - 1].outcome !== null;
    expect(await attemptCall(call)).toMatchObject(hasEnded ? { outcome: "lease_lost" } : { outcome: "ok", result });
    expect(await stage.observe(), "a retry causes nothing new").toEqual(before);
  }

  for (const [position, step] of run.entries()) {
    if (step.kind === "retry") {
      await retry(step);
      continue;
    }
    const { index, ruleArgs, call } = translate(stage, state, step, `${stage.projectUuid}/${position}`);
    const { outcome, next } = predict(state, step, index, ruleArgs);
    const actual = await attemptCall(call);
    const after = await stage.observe();

    expectInvariants(before, after, step, state);
    expect(
      { outcome: actual.outcome, tasks: after.map(({ facts }) => facts) },
      `step ${position}: ${step.kind} ${JSON.stringify(ruleArgs)} on ${JSON.stringify(state.tasks[index])}`,
    ).toEqual({ outcome, tasks: factsOf(next) });

    if (outcome === "ok" && step.kind !== "lapse") {
      const reply = step.kind.startsWith("claim") ? JSON.parse(actual.result) : {};
      const { uuid, attempt } = reply.task ?? reply;
      const claimed = attempt && { index: stage.uuids.indexOf(uuid), number: attempt.number };
      succeeded.push({ call, result: actual.result, claimed });
    }
    seen.add(`${state.policy.verifier}: ${step.kind} ${outcome}`);
    if (/in round \d+ stands/.test(actual.message)) seen.add("carried FAIL");
    for (const sight of [outcome, ...after.flatMap(({ actions }) => actions)]) seen.add(sight);
    [state, before] = [next, after];
  }
}

test("random calls by agents, sessions and a person do what the model predicts, and keep the invariants", async ({
  world,
}) => {
  const agents = await createCast(world);
  const seen = new Set<string>();

  await fc.assert(
    fc.asyncProperty(policies, fc.array(steps, { minLength: 60, maxLength: 60 }), async (policy, run) =>
      play(await createStage(world, agents, policy), policy, run, seen),
    ),
    { seed: Number(process.env.MODEL_SEED ?? 1), numRuns: 30, endOnFailure: true },
  );

  const reached = [...CODES, "verified", "reopened", "lease_restored", "reservation_ended", "force_status_change"];
  const underDefault = [
    "review ok",
    "review verdict_required",
    "verify ok",
    "verify verdict_required",
    "close ok",
    "close people_only",
  ];
  reached.push("carried FAIL", ...underDefault.map((sight) => `independent: ${sight}`));
  expect(
    reached.filter((sight) => !seen.has(sight)),
    "never reached",
  ).toEqual([]);
}, 600_000);
