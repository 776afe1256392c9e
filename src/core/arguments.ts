import { z } from "zod";
import { isRecord } from "../contract/collections.ts";
import type { FieldIssue, Reason } from "../contract/reasons.ts";
import { clip, storable } from "../contract/text.ts";
import { FOR_PROGRAMS, invalid } from "./errors.ts";
import type { Context } from "./operation.ts";

const ISSUES_SHOWN = 10;

/**
 * Validates a call's arguments after repairing what real clients do to them: values sent as JSON text,
 * null or "" for "absent", and enumerations in another letter case. Unknown fields are reported to `warn`.
 */
export function readArguments<Schema extends z.ZodType>(
  schema: Schema,
  raw: unknown,
  warn: Context["warn"],
): z.output<Schema> {
  const unknown = new Set<string>();
  const parsed = schema.safeParse(repair(schema, raw, "", unknown), { error: wordIssue, reportInput: true });
  const ignored = [...unknown].join(", ");
  if (parsed.success) {
    if (ignored) warn(FOR_PROGRAMS, `Ignored unknown parameters: ${ignored}.`);
    return parsed.data;
  }
  const issues = parsed.error.issues
    .slice(0, ISSUES_SHOWN)
    .map(
      (issue): FieldIssue => ({ field: z.core.toDotPath(issue.path), message: issue.message, reason: reasonOf(issue) }),
    );
  const sentences = issues.map(({ field, message }) => `${field} ${message}`.trim()).join("; ");
  throw invalid(
    { id: "invalid_fields" },
    `Invalid arguments: ${sentences}.${ignored ? ` These are not parameters: ${ignored}.` : ""}`,
    {
      issues,
    },
  );
}

function repair(schema: z.core.$ZodType, value: unknown, path: string, unknown: Set<string>): unknown {
  if (value === undefined) return undefined;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault)
    return repair(schema.unwrap(), value, path, unknown);
  if (schema instanceof z.ZodPipe) return repair(schema.in, value, path, unknown);
  // A tool's schema gives a nullable field one type, so some models can only write null as text.
  if (schema instanceof z.ZodNullable) {
    const inner = schema.unwrap();
    const meansNull = value === null || (value === "null" && !isFreeText(inner));
    return meansNull ? null : repair(inner, value, path, unknown);
  }
  if (value === null || (value === "" && !isFreeText(schema))) return undefined;
  if (schema instanceof z.ZodString) return typeof value === "string" ? storable(value) : value;
  if (schema instanceof z.ZodEnum) return typeof value === "string" ? value.trim().toLowerCase() : value;

  const decoded = typeof value === "string" ? fromJsonText(value) : value;
  if (decoded === null) return undefined;
  if (schema instanceof z.ZodArray && Array.isArray(decoded)) {
    // The schema refuses a list that is too long for its length alone, so no time goes into its items.
    if (decoded.length > Number(z.globalRegistry.get(schema)?.maxItems)) return decoded;
    return decoded.map((item) => repair(schema.element, item, `${path}[]`, unknown));
  }
  if (schema instanceof z.ZodObject && isRecord(decoded)) {
    const fields: Record<string, unknown> = {};
    for (const [name, field] of Object.entries(decoded)) {
      const fieldPath = path ? `${path}.${name}` : name;
      if (Object.hasOwn(schema.shape, name)) fields[name] = repair(schema.shape[name], field, fieldPath, unknown);
      else if (unknown.size < ISSUES_SHOWN) unknown.add(storable(clip(fieldPath, 80)));
    }
    return fields;
  }
  return decoded;
}

function isFreeText(schema: z.core.$ZodType): boolean {
  const { format, unknownKey } = z.globalRegistry.get(schema) ?? {};
  return schema instanceof z.ZodString && format !== "uuid" && unknownKey !== "refused";
}

/** Text that is not JSON stays as it is, for the schema to judge. */
function fromJsonText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

const TYPE_NAMES: Record<string, string> = { array: "an array", object: "an object", int: "a whole number" };

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  const unit = issue.origin === "array" ? " items" : "";
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined
        ? "is required"
        : `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    case "too_small":
      return unit && issue.minimum === 1 ? "must not be empty" : `must be at least ${issue.minimum}${unit}`;
    case "too_big":
      return `must be at most ${issue.maximum}${unit}`;
    default:
      return undefined;
  }
}

function reasonOf(issue: z.core.$ZodIssue): Reason {
  if (issue.input === undefined) return { id: "required" };
  switch (issue.code) {
    case "invalid_type":
      if (issue.expected === "int") return { id: "not_a_whole_number" };
      return { id: issue.expected === "number" ? "not_a_number" : "malformed" };
    case "invalid_value":
      return { id: "not_a_choice" };
    case "too_small":
      return { id: issue.origin === "array" ? "too_few" : "too_small", limit: Number(issue.minimum) };
    case "too_big":
      return { id: issue.origin === "array" ? "too_many" : "too_big", limit: Number(issue.maximum) };
    case "custom":
      return issue.params?.reason ?? { id: "malformed" };
    default:
      return { id: "malformed" };
  }
}
