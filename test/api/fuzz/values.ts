import fc from "fast-check";
import { z } from "zod";
import { isRecord } from "../../../src/contract/collections.ts";
import { engine } from "../../support/database.ts";

/** For a longer search: FUZZ_RUNS=50 FUZZ_SEED=7 npx vitest run test/api/fuzz */
export const RUNS = Number(process.env.FUZZ_RUNS ?? 1);
export const SEED = Number(process.env.FUZZ_SEED ?? (engine === "embedded" ? 2 : 1));
export const PATIENT = { timeout: 120_000 + 30_000 * RUNS };

/** Draws one value at a time, in an order that the seed fixes. */
export function drawer() {
  let drawn = 0;
  return <T>(values: fc.Arbitrary<T>): T =>
    fc.sample(values, { seed: SEED * 1_000_003 + drawn++, numRuns: 1, unbiased: true })[0];
}

export const oddText = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: "grapheme" }),
  fc.constantFrom("", " ", "\0", "\ud800", "a\udfffb", "\u202egnp", "İßẞ", "e\u0301".repeat(30), "\r\n", "\ufeff"),
  fc.constantFrom("%_\\", "'; --", "a:* & !(", "$1", "{{x}}", "__proto__", "constructor", "[", "{}", "null", "1e999"),
  fc.constantFrom("VERDICT: FAIL", "@[x](user:00000000-0000-0000-0000-000000000000)", "```", "\\u0000", "\u2028"),
);

/** Exactly `length` characters: a repeat, some of which grow when they are folded, or Chinese that does not compress. */
export function textOfLength(length: number): fc.Arbitrary<string> {
  const units = fc.constantFrom(
    "a",
    "a ",
    "aB",
    "😀",
    "登录",
    "\ufdfa",
    "㌖",
    "\u0301",
    "İ",
    "\0",
    '"',
    "\n",
    "@[",
    "- ",
  );
  const repeated = (unit: string) => [...unit.repeat(length)].slice(0, length).join("");
  const scattered = (from: number) =>
    Array.from({ length }, (_, n) => String.fromCodePoint(0x20000 + ((from + n * n * 31 + n) % 42_703))).join("");
  return fc.oneof(units.map(repeated), fc.nat(42_703).map(scattered));
}

/** Stand-ins that `jsonOf` expands: JSON.stringify cannot go so deep, and a failure stays readable. */
const HUGE = {
  "<deep list>": "[".repeat(50_000) + "]".repeat(50_000),
  "<deep object>": `${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`,
  "<deep list as text>": `"${"[".repeat(40_000)}${"]".repeat(40_000)}"`,
  "<long word>": `"${"a".repeat(99_000)}"`,
  "<long text>": `"${"a ".repeat(600_000)}"`,
  "<long list>": `[${'"a",'.repeat(50_000)}"a"]`,
  "<wide object>": `{${Array.from({ length: 20_000 }, (_, n) => `"k${n}":1`)}}`,
  "<infinite>": "1e999",
  "<no text>": '{"toString":1,"valueOf":1,"__proto__":{"a":1}}',
};

export function jsonOf(value: unknown): string {
  return (JSON.stringify(value) ?? "").replace(/"(<[\w ]+>)"/g, (whole, name) => HUGE[name] ?? whole);
}

/** As a path, a query string or a header can carry it. */
export function inUrl(value: unknown): string {
  const text = typeof value === "string" && !Object.hasOwn(HUGE, value) ? value : jsonOf(value);
  return encodeURIComponent(text.slice(0, 5000).toWellFormed());
}

export const anythingWrong = fc.oneof(
  oddText,
  fc.constantFrom(undefined, null, 0, -1, 0.5, 2 ** 31, 2 ** 53 - 1, -(2 ** 53), 1e308, 5e-324),
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(...Object.keys(HUGE)),
);

export function schemaOf(input: z.ZodType) {
  return z.toJSONSchema(input, {
    io: "input",
    unrepresentable: "any",
    override({ jsonSchema }) {
      if (!jsonSchema.shownAs) return;
      Object.assign(jsonSchema, schemaOf(jsonSchema.shownAs as z.ZodType), { shownAs: undefined });
    },
  });
}

/** The uuids of the records that exist, by names that hold their kind. */
type Uuids = Record<string, string>;

function uuidsOf(entity: string, uuids: Uuids): fc.Arbitrary<string> {
  const all = Object.entries(uuids);
  const ofKind = all.filter(([name]) => name.toLowerCase().includes(entity.toLowerCase().split(" ").at(-1)));
  return fc.constantFrom(...(ofKind.length > 0 ? ofKind : all).map(([, uuid]) => uuid));
}

/** Values that a JSON Schema allows, up to its limits. Text may also extend `current`, whose form a rule may need. */
function fitting(schema, uuids: Uuids, current?: unknown): fc.Arbitrary<unknown> {
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map((choice) => fitting(choice, uuids, current)));
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.entity) return uuidsOf(schema.entity, uuids);
  if (schema.format === "date-time")
    return fc.constantFrom("0000-01-01T00:00:00Z", "9999-12-31T23:59:59.9999999-23:59", "2400-02-29T00:00:00+14:00");

  const [min, max] = [schema.minimum ?? 0, schema.maximum ?? Number.MAX_SAFE_INTEGER];
  switch (schema.type) {
    case "string": {
      const opening = typeof current === "string" ? current : "";
      const rest = fc.oneof(
        oddText,
        oddText,
        textOfLength(Math.max(0, (schema.maxLength ?? 100_000) - opening.length)),
      );
      return fc.oneof(
        oddText,
        rest.map((text) => opening + text),
      );
    }
    case "integer":
      return fc.oneof(fc.constantFrom(min, max), fc.integer({ min: Math.max(min, 0), max: Math.min(max, min + 99) }));
    case "number":
      return fc.double({ min, max, noNaN: true });
    case "boolean":
      return fc.boolean();
    case "array":
      return fc.array(fitting(schema.items, uuids), { minLength: schema.minItems, maxLength: 3 });
    case "object": {
      const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [name, fitting(field, uuids)]);
      return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] });
    }
    default:
      return fc.constant(null);
  }
}

/** As many as the schema allows, within a megabyte. */
function filledWith(item: unknown, { maxItems = 100 }): unknown[] {
  return Array(Math.min(maxItems, Math.ceil(1e6 / (jsonOf(item).length + 1)))).fill(item);
}

/** `value` with one part changed, at any depth. The rest still works, so the call gets as far as that part lets it. */
export function changed(schema, value: unknown, uuids: Uuids, isMangled: boolean): fc.Arbitrary<unknown> {
  function replaced(part, current: unknown): fc.Arbitrary<unknown> {
    const whole = isMangled ? anythingWrong : fitting(part, uuids, current);
    if (part.type !== "array" && part.type !== "object") return whole;
    const present = current === undefined ? fitting(part, uuids) : fc.constant(current);
    const inside = present.chain((filled) => changed(part, filled, uuids, isMangled));
    return fc.oneof(whole, inside, inside);
  }

  if (Array.isArray(value)) {
    const first = replaced(schema.items, value[0]);
    const few = first.map((item) => [item, ...value.slice(1)]);
    return fc.oneof(
      { arbitrary: few, weight: 4 },
      first.map((item) => filledWith(item, schema)),
    );
  }
  const fields = Object.entries(schema.properties ?? {});
  if (!isRecord(value) || fields.length === 0) return fc.constant(value);
  return fc
    .constantFrom(...fields)
    .chain(([name, field]) => replaced(field, value[name]).map((part) => ({ ...value, [name]: part })));
}
