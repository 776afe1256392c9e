import fc from "fast-check";
import { expect, test } from "vitest";
import { requestId } from "../../../src/core/fields.ts";
import { CATALOGUE } from "../../../src/server/catalogue.ts";
import { Refused } from "../../support/clients.ts";
import { taskInput } from "../../support/world.ts";
import { contentsOf, furnish, mapSlots, ROWS, type Scene } from "../every-operation.ts";
import { type Args, labelOf, overMcp, overRest, type Request, refusalOf } from "./requests.ts";
import { STAGES } from "./stages.ts";
import { changed, drawer, PATIENT, RUNS, schemaOf } from "./values.ts";

type Row = (typeof ROWS)[number];

const OPERATIONS = new Map(CATALOGUE);
const READS = ROWS.filter(({ name }) => OPERATIONS.get(name).effect === "read");
const draw = drawer();

const argsOf = ({ args }: Row, { uuids }: Scene): Args => mapSlots(args, (slot) => uuids[slot.name]);

/** By either way that it can come. */
function requestFor({ world, agent }: Scene, { name, needs }: Row, args: Args): Request {
  const operation = OPERATIONS.get(name);
  const headers = needs === "people" ? { cookie: world.lead.cookie } : { authorization: `Bearer ${agent.key}` };
  return operation.tool && draw(fc.boolean())
    ? overMcp(operation.tool, args, headers)
    : overRest(operation, args, headers);
}

let shared: Scene | undefined;

/** A scene in which the row's own arguments work, unless earlier calls have spoiled it. */
async function stagedFor(row: Row): Promise<Scene> {
  const isNew = !shared;
  shared ??= await furnish();
  try {
    return { ...shared, uuids: { ...shared.uuids, ...(await STAGES.get(row.name)?.(shared)) } };
  } catch (error) {
    if (isNew || (error instanceof Refused && error.status >= 500)) throw error;
    shared = undefined;
    return stagedFor(row);
  }
}

/** What a write has stored must be fit to read, so one of the reads that may show it follows. */
async function readBack(scene: Scene, written: Args): Promise<void> {
  const shows = (row: Row) => Object.values(argsOf(row, scene)).some((value) => Object.values(written).includes(value));
  const related = READS.filter(shows);
  const row = draw(fc.constantFrom(...(related.length > 0 && draw(fc.boolean()) ? related : READS)));
  await refusalOf(scene.world.send, requestFor(scene, row, argsOf(row, scene)));
}

async function expectRepeatToStoreNothing(scene: Scene, request: Request): Promise<void> {
  const contents = await contentsOf(scene);
  await refusalOf(scene.world.send, request);
  expect(await contentsOf(scene), `Marked idempotent: ${labelOf(request)}`).toBe(contents);
}

/** Resolves to how far each call got. */
async function fuzz(row: Row): Promise<string[]> {
  const { input, effect, idempotent } = OPERATIONS.get(row.name);
  const schema = schemaOf(effect === "read" ? input : input.extend({ requestId }));
  const outcomes: string[] = [];
  let scene: Scene | undefined;
  let contents: string | undefined;

  for (let run = 0; run < 2 * RUNS; run++) {
    scene ??= await stagedFor(row);
    const isMangled = run % 2 === 0;
    const change = (args: unknown, isMangled: boolean) => draw(changed(schema, args, scene.uuids, isMangled)) as Args;
    const working = argsOf(row, scene);
    const args = change(draw(fc.boolean()) ? working : change(working, false), isMangled);
    const request = requestFor(scene, row, args);

    if (effect !== "read") contents ??= await contentsOf(scene);
    const refusal = await refusalOf(scene.world.send, request);
    const reach = !refusal ? "accepted" : refusal.includes("Invalid arguments") ? "invalid" : "refused";
    outcomes.push(`${isMangled ? "mangled" : "valid"} ${reach}`);
    if (effect === "read") continue;

    // A worker that has lost its task is refused, and its report is kept on purpose.
    if (refusal && !/lease_lost/.test(refusal)) expect(await contentsOf(scene), labelOf(request)).toBe(contents);
    else {
      if (idempotent) await expectRepeatToStoreNothing(scene, request);
      await readBack(scene, args);
      [scene, contents] = [undefined, undefined];
    }
  }
  return outcomes;
}

/** Otherwise all of an operation's calls could end at one early refusal, and prove nothing of its body. */
async function expectToWork(row: Row): Promise<void> {
  async function attempt() {
    const scene = await stagedFor(row);
    return refusalOf(scene.world.send, requestFor(scene, row, argsOf(row, scene)));
  }
  if (!(await attempt())) return;
  shared = undefined;
  expect.soft(await attempt(), `${row.name} needs a stage in which its row is accepted`).toBeUndefined();
}

test(
  "no argument, valid or mangled, causes a fault or a hang, and a refused call changes nothing",
  PATIENT,
  async ({ annotate }) => {
    const counts: Record<string, number> = {};
    for (const row of ROWS) {
      if (RUNS >= 10) shared = undefined;
      const outcomes = await fuzz(row);
      if (!outcomes.some((outcome) => outcome.endsWith("accepted"))) await expectToWork(row);
      for (const outcome of outcomes) counts[outcome] = (counts[outcome] ?? 0) + 1;
    }

    await annotate(JSON.stringify(counts));
    expect(counts["valid accepted"]).toBeGreaterThan((ROWS.length * RUNS) / 2);
    expect(counts["mangled invalid"]).toBeGreaterThan((ROWS.length * RUNS) / 4);
  },
);

test("a chain of 10,000 dependencies is stored, read and kept free of a cycle", { timeout: 300_000 }, async () => {
  const { world, agent } = await furnish();
  const { uuid: projectUuid } = await world.lead.api.createProject({ name: "Chain" });
  const chain: string[] = [];
  while (chain.length < 10_000) {
    const tasks = Array.from({ length: 500 }, (_, index) =>
      taskInput("Link", {
        draftUuid: String(index),
        ...(index > 0 ? { dependsOnDraftUuids: [String(index - 1)] } : { dependsOnTaskUuids: chain.slice(-1) }),
      }),
    );
    chain.push(...(await agent.api.createTasks({ projectUuid, tasks })).tasks.map(({ uuid }) => uuid));
  }

  await expect(agent.api.addDependency({ taskUuid: chain[0], dependsOnUuid: chain.at(-1) })).rejects.toThrow(/cycle/);
  expect((await agent.api.listUnblockedTasks({ projectUuid })).rows).toMatchObject([{ uuid: chain[0] }]);
  expect((await agent.api.getTaskGraph({ projectUuid })).tasks).toHaveLength(10_000);
  expect(await agent.text("chorus_get_task_context", { taskUuid: chain.at(-1) })).toContain(chain.at(-2));
  await world.lead.api.closeTask({ taskUuid: chain[0] });
  expect((await agent.api.claimNextTask({ projectUuid })).task.uuid).toBe(chain[1]);
  await world.lead.api.deleteProject({ projectUuid });
});
