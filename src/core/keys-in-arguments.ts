import { z } from "zod";
import { distinct, isRecord } from "../contract/collections.ts";
import { KEYED_TYPES, parseKeyOrPrefix } from "../contract/keys.ts";
import type { Db } from "../db/tables.ts";
import { confineTo } from "../db/tenant.ts";
import type { Caller } from "./caller.ts";
import type { ChorusError } from "./errors.ts";
import { NO_SUCH_UUID } from "./fields.ts";
import { findNamed, type NamedRecord, nameNotFound } from "./record-keys.ts";

/** Replaces the keys and prefixes in a call's arguments, so that an operation sees only uuids. */

type Input = Record<string, unknown>;

/** What `uuidOf` and `skippableTask` say of a field that takes a key. */
interface KeyField {
  entity: string;
  unknownKey: "refused" | "kept";
}

/** A key or a prefix in the arguments. */
interface Use extends KeyField {
  name: string;
  /** The kinds of record that it may name. */
  types: NamedRecord["type"][];
}

/** Copies a valid value, with what `replace` makes of each key or prefix. `kind` is what a sibling field says it is. */
type Mapper = (value: unknown, replace: (use: Use) => string | undefined, kind?: unknown) => unknown;

function typesOf({ entity }: KeyField, kind: unknown): Use["types"] {
  const type = entity === "Target" ? kind : entity.toLowerCase();
  return (["project", ...KEYED_TYPES] as const).filter((known) => type === undefined || known === type);
}

/** `targetType` says what `targetUuid` is, `inputType` what `inputUuids` are, and `scope` what `scopeUuid` is. */
function kindOf(field: string, siblings: Input): unknown {
  const stem = field.replace(/Uuids?$/, "");
  return siblings[`${stem}Type`] ?? siblings[stem];
}

/** Undefined for a schema with no field that takes a key. */
function mapperOf(schema: z.core.$ZodType): Mapper | undefined {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodNullable)
    return mapperOf(schema.unwrap());
  if (schema instanceof z.ZodPipe) return mapperOf(schema.in);
  if (schema instanceof z.ZodArray) {
    const mapItem = mapperOf(schema.element);
    return (
      mapItem &&
      ((items, replace, kind) => (Array.isArray(items) ? items.map((item) => mapItem(item, replace, kind)) : items))
    );
  }
  if (schema instanceof z.ZodObject) return mapperOfObject(schema);

  const field = z.globalRegistry.get(schema) as KeyField | undefined;
  if (!field?.unknownKey) return undefined;
  return (value, replace, kind) => {
    const name = typeof value === "string" && parseKeyOrPrefix(value);
    return (name && replace({ ...field, name, types: typesOf(field, kind) })) || value;
  };
}

function mapperOfObject({ shape }: z.ZodObject): Mapper | undefined {
  const fields = Object.entries<z.core.$ZodType>(shape).flatMap(([name, field]) => {
    const map = mapperOf(field);
    return map ? [{ name, map }] : [];
  });
  if (fields.length === 0) return undefined;
  return (value, replace) => {
    if (!isRecord(value)) return value;
    const copy = { ...value };
    for (const { name, map } of fields) if (name in value) copy[name] = map(value[name], replace, kindOf(name, value));
    return copy;
  };
}

const mappers = new WeakMap<z.ZodObject, Mapper | undefined>();

/**
 * Takes one statement however many keys there are, and none without any. `unknown` is the refusal for the first key
 * that names nothing, or the wrong kind of record.
 */
export async function resolveKeys(
  { db, caller }: { db: Db; caller: Caller },
  schema: z.ZodObject,
  given: Input,
): Promise<{ input: Input; unknown?: ChorusError }> {
  if (!mappers.has(schema)) mappers.set(schema, mapperOf(schema));
  const map = mappers.get(schema);
  const names: string[] = [];
  map?.(given, ({ name }) => void names.push(name));
  if (!map || names.length === 0) return { input: given };

  const records = await findNamed(confineTo(caller.companyUuid, db), distinct(names));
  let unknown: ChorusError | undefined;
  const input = map(given, ({ name, types, unknownKey }) => {
    const record = records.get(name);
    if (record && types.includes(record.type)) return record.uuid;
    if (unknownKey === "kept") return undefined;
    // Where the kind has no keys, the operation finds nothing, as for any other text.
    const wanted = types.at(-1);
    if (wanted) unknown ??= nameNotFound(wanted, name, record);
    return NO_SUCH_UUID;
  });
  return { input: input as Input, unknown };
}
