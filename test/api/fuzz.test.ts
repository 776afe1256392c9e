import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { routeOf } from "../../src/core/operation.ts";
import { CATALOGUE } from "../../src/server/catalogue.ts";
import { engine } from "../support/database.ts";
import { taskInput } from "../support/world.ts";
import { contentsOf, furnish, mapSlots, ROWS, type Scene } from "./every-operation.ts";

/** For a longer search: FUZZ_RUNS=200 FUZZ_SEED=7 npx vitest run test/api/fuzz.test.ts */
const RUNS = Number(process.env.FUZZ_RUNS ?? (engine === "embedded" ? 1 : 3));
const SEED = Number(process.env.FUZZ_SEED ?? (engine === "embedded" ? 2 : 1));
const TIMEOUT_MS = 120_000 + 30_000 * RUNS;

const oddText = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: "grapheme" }),
  fc.constantFrom("", " ", "\0", "\ud800", "a\udfffb", "\u202egnp", "İßẞ", "e\u0301".repeat(150), "\r\n", "\ufeff"),
  fc.constantFrom("%_\\", "'; --", "a:* & !(", "$1", "{{x}}", "__proto__", "constructor", "[", "{}", "null", "1e999"),
  fc.constantFrom("VERDICT: FAIL", "@[x](user:00000000-0000-0000-0000-000000000000)", "```", "0000-01-01T00:00:00Z"),
);

const oddNumber = fc.constantFrom(0, -1, 0.5, 2 ** 31, 2 ** 53 - 1, -(2 ** 53), 1e308, 5e-324);

/** Stand-ins that the request's text expands: JSON.stringify cannot go so deep, and a failure stays readable. */
const HUGE = {
  "<deep list>": "[".repeat(50_000) + "]".repeat(50_000),
  "<deep object>": `${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`,
  "<deep list as text>": `"${"[".repeat(40_000)}${"]".repeat(40_000)}"`,
  "<long word>": `"${"a".repeat(99_000)}"`,
  "<long Chinese>": `"${"登录".repeat(45_000)}"`,
  "<long text>": `"${"a ".repeat(600_000)}"`,
  "<long list>": `[${'"a",'.repeat(50_000)}"a"]`,
};

const anythingWrong = fc.oneof(
  oddText,
  oddNumber,
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(...Object.keys(HUGE)),
);

/** Values of a JSON Schema. When `mangled`, any part may be something else. */
function valuesOf(schema, uuids: string[], mangled: boolean): fc.Arbitrary<unknown> {
  const inner = (part) => valuesOf(part, uuids, mangled);
  function fitting() {
    if (schema.anyOf) return fc.oneof(...schema.anyOf.map(inner));
    if (schema.enum) return fc.constantFrom(...schema.enum);
    const [min, max] = [schema.minimum ?? 0, schema.maximum ?? Number.MAX_SAFE_INTEGER];
    switch (schema.type) {
      case "string":
        return schema.entity ? fc.constantFrom(...uuids) : fc.oneof(oddText, fc.lorem());
      case "integer":
        return fc.oneof(fc.constantFrom(min, max), fc.integer({ min: Math.max(min, 0), max: Math.min(max, min + 99) }));
      case "number":
        return fc.double({ min, max, noNaN: true });
      case "boolean":
        return fc.boolean();
      case "array":
        return fc.array(inner(schema.items), { maxLength: 3 });
      case "object": {
        const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [name, inner(field)]);
        return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] });
      }
      default:
        return fc.constant(null);
    }
  }
  return mangled ? fc.oneof({ arbitrary: fitting(), weight: 2 }, anythingWrong) : fitting();
}

/** One or two fields at a time differ from a call that works, so that most calls get past validation. */
function changesTo(input: z.ZodType, { uuids }: Scene) {
  const { properties = {} } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  const changes = [...Object.entries(properties), ["requestId", { type: "string" }]].flatMap(([name, field]) =>
    [false, true].map((mangled) => fc.tuple(fc.constant(name), valuesOf(field, Object.values(uuids), mangled))),
  );
  return fc.array(fc.oneof(...changes), { minLength: 1, maxLength: 2 }).map(Object.fromEntries);
}

function expanded(value: unknown): string {
  return JSON.stringify(value).replace(/"(<[\w ]+>)"/g, (whole, name) => HUGE[name] ?? whole);
}

function inUrl(value: unknown): string {
  return encodeURIComponent((typeof value === "string" ? value : expanded(value)).slice(0, 5000).toWellFormed());
}

/** Over MCP where it can, since only that carries any JSON to a read. Returns the refusal, if it was one. */
async function attempt({ world, agent }: Scene, { name, needs }, args): Promise<string | undefined> {
  const [, operation] = CATALOGUE.find(([known]) => known === name);
  const { method, path } = routeOf(operation);
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...(needs === "people" ? { cookie: world.lead.cookie } : { authorization: `Bearer ${agent.key}` }),
  };
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: operation.tool, arguments: args } };
  const query = Object.entries(args).map(([field, value]) => `${field}=${inUrl(value)}`);
  const route = `/api${path.replace(/:(\w+)/g, (_, field) => inUrl(args[field]))}`;
  const response = await (operation.tool
    ? world.send("/api/mcp", { method: "POST", headers, body: expanded(call) })
    : method === "GET"
      ? world.send(`${route}?${query.join("&")}`, { headers })
      : world.send(route, { method, headers, body: expanded(args) }));

  const text = await response.text();
  expect(response.status, text.slice(0, 300)).toBeLessThan(500);
  expect(text, "a JSON-RPC internal error").not.toContain('"code":-32603');
  return !response.ok || text.includes('"isError":true') ? text : undefined;
}

test("no argument, valid or mangled, causes a fault, and a refused call changes nothing", {
  timeout: TIMEOUT_MS,
}, async () => {
  const outcomes = { accepted: 0, refused: 0 };
  let scene: Scene;
  for (const [index, row] of ROWS.entries()) {
    const [, { input, effect }] = CATALOGUE.find(([known]) => known === row.name);
    if (index % Math.ceil(40 / RUNS) === 0) scene = await furnish();
    const working = mapSlots(row.args, (slot) => scene.uuids[slot.name]);

    let contents: string | undefined;
    for (const change of fc.sample(changesTo(input, scene), { seed: SEED * 1000 + index, numRuns: RUNS })) {
      const label = `${row.name} with ${JSON.stringify(change)}`;
      if (effect !== "read") contents ??= await contentsOf(scene);
      const refusal = await attempt(scene, row, { ...working, ...change }).catch((error) => {
        throw new Error(`${label}: ${error.message}`);
      });
      outcomes[refusal ? "refused" : "accepted"]++;
      if (!refusal || /lease_lost/.test(refusal)) contents = undefined;
      else if (contents) expect(await contentsOf(scene), label).toBe(contents);
    }
    if (effect === "destroy" || /revokeApiKey|updateAgent|Password/.test(row.name)) scene = await furnish();
  }

  expect(Math.min(outcomes.accepted, outcomes.refused)).toBeGreaterThan((ROWS.length * RUNS) / 5);
});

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
  await world.lead.api.deleteProject({ projectUuid });
});
