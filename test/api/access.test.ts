import { beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { PERMISSIONS } from "../../src/contract/permissions.ts";
import { CATALOGUE } from "../../src/server/catalogue.ts";
import { metadataOf } from "../../src/server/mcp/schemas.ts";
import type { Agent } from "../support/clients.ts";
import { ALSO_NEEDS, contentsOf, furnish, mapSlots, ROWS, type Scene, type Slot, VARIANTS } from "./every-operation.ts";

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
  const further = ROWS.flatMap((row) => (ALSO_NEEDS[row.name] ?? []).map((needs) => ({ ...row, needs })));

  for (const { name, needs, args } of [...ROWS, ...VARIANTS, ...further].filter((row) => row.needs !== "anyone")) {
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
    const caller = ALSO_NEEDS[name] ? await ours.world.agent([needs, ...ALSO_NEEDS[name]]) : holding.get(needs);
    const outcome = await (caller ?? ours.world.lead).api[name](given).catch((error) => error);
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
    const scene = ["releaseTask", "submitTask", "finishTask", "claimNextTask", "askQuestion"].includes(name)
      ? await furnish()
      : ours;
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
