import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { conflict, FOR_PROGRAMS } from "../../src/core/errors.ts";
import { CATALOGUE } from "../../src/server/catalogue.ts";
import { furnish, mapSlots, ROWS, type Scene, VARIANTS } from "./every-operation.ts";

let ours: Scene;
/** By a slot's name, the key or the prefix of its record. */
let keys: Record<string, string>;

async function keysOf({ world: { db }, uuids }: Scene): Promise<Record<string, string>> {
  const rows = await db
    .selectFrom("tasks")
    .select(["uuid", "key"])
    .union(db.selectFrom("ideas").select(["uuid", "key"]))
    .union(db.selectFrom("projects").select(["uuid", "prefix as key"]))
    .execute();
  return Object.fromEntries(
    Object.entries(uuids).flatMap(([name, uuid]) =>
      rows.filter((row) => row.uuid === uuid).map(({ key }) => [name, key]),
    ),
  );
}

beforeAll(async () => {
  ours = await furnish();
  keys = await keysOf(ours);
});
afterEach(() => vi.restoreAllMocks());

/** Each call that names a project, a task or an idea, with the paths at which it does. */
function* calls() {
  for (const { name, needs, args } of [...ROWS, ...VARIANTS]) {
    const paths: string[] = [];
    mapSlots(args, (slot, path) => slot.name in keys && paths.push(path));
    const [, operation] = CATALOGUE.find(([known]) => known === name);
    const { api } = needs === "people" ? ours.world.lead : ours.agent;
    if (paths.length > 0) yield { name, args, paths, operation, overRest: api[name] };
  }
}

test("every operation gets the same input from keys and prefixes as from uuids, over REST and MCP", async () => {
  expect([...calls()].length).toBeGreaterThan(100);
  for (const { name, args, operation, overRest } of calls()) {
    const run = vi.spyOn(operation, "run").mockRejectedValue(conflict(FOR_PROGRAMS, "Reached."));
    const byUuid = mapSlots(args, (slot) => ours.uuids[slot.name]);
    const byKey = mapSlots(args, (slot) => keys[slot.name]?.toLowerCase() ?? ours.uuids[slot.name]);

    await expect(overRest(byUuid), name).rejects.toThrow("Reached.");
    await expect(overRest(byKey), name).rejects.toThrow("Reached.");
    if (operation.tool) await expect(ours.agent.text(operation.tool, byKey), name).rejects.toThrow("Reached.");

    const [expected, ...others] = run.mock.calls.map(([, input]) => input);
    for (const input of others) expect(input, name).toEqual(expected);
    run.mockRestore();
  }
});

test("another company's key or prefix, in any place, is not found", async () => {
  const theirs = await furnish();
  for (const [projectUuid, prefix] of Object.entries({ PROJ: "THEIRS", OTHER: "THEIRS2" }))
    await theirs.world.lead.api.updateProject({ projectUuid, prefix });
  const theirKeys = await keysOf(theirs);

  for (const { name, args, paths, overRest } of calls()) {
    for (const path of paths) {
      const given = mapSlots(args, (slot, at) => (at === path ? theirKeys : ours.uuids)[slot.name]);
      const { message, warnings } = await overRest(given).catch((error) => error);
      expect.soft(message ?? warnings?.join(), name + path).toMatch(/not found.*THEIRS|THEIRS.*not found/);
    }
  }
});

test("OpenAPI declares no uuid format where a key is allowed", async () => {
  const response = await ours.world.send("/api/openapi.json", { headers: { cookie: ours.world.lead.cookie } });
  const described = Object.values((await response.json()).paths).flatMap(Object.values);

  for (const { name, paths } of calls()) {
    const { parameters, requestBody } = described.find(({ operationId }) => operationId === name);
    const properties = {
      ...Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
      ...requestBody?.content["application/json"].schema.properties,
    };
    for (const path of paths) {
      const steps = path.match(/\w+|\[]/g);
      const field = steps.reduce((schema, step) => schema.items ?? schema.properties[step], { properties });
      expect([field.format, field.description], name + path).toEqual([undefined, expect.stringContaining("SHOP")]);
    }
  }
});
