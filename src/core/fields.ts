import { z } from "zod";
import { LIMITS } from "../contract/api.ts";
import { parseKeyOrPrefix } from "../contract/keys.ts";
import { maskSecrets } from "../contract/masking/mask.ts";
import type { EntityName } from "../contract/reasons.ts";
import { codePointLength, isBlank, isUuid, isWebUrl } from "../contract/text.ts";
import type { ReasonForPeople } from "./errors.ts";

/** The input schemas that operations share. Their metadata steers `readArguments` and the adapters. */

/** The second argument of every `refine`: what a value that fails it is told, as a person and as a model. */
export function otherwise(reason: ReasonForPeople, message: string): z.core.$ZodCustomParams {
  return { error: message, params: { reason } };
}

/** Text over its limit is refused before any time is spent on masking it. */
export function textUpTo(limit: number): z.ZodString {
  const fits = (text: string): boolean => text.length <= limit || codePointLength(text) <= limit;
  return z
    .string()
    .refine(fits, {
      ...otherwise(
        { id: "too_long", limit },
        `is longer than the limit of ${limit.toLocaleString("en")} characters; shorten it`,
      ),
      abort: true,
    })
    .meta({ maxLength: limit });
}

export function nonBlank(schema: z.ZodString): z.ZodString {
  return schema.refine((text) => !isBlank(text), otherwise({ id: "required" }, "must not be blank"));
}

export const title = nonBlank(textUpTo(LIMITS.title));
export const longText = textUpTo(LIMITS.text);
export const note = nonBlank(longText);

/** Text from an agent's machine, which may quote its files and commands. No operation sees the secrets in it. */
export function masked(schema: z.ZodString): z.ZodString {
  return schema.overwrite(maskSecrets);
}

export const documentText = z.string().refine((text) => Buffer.byteLength(text) <= LIMITS.documentBytes, {
  ...otherwise(
    { id: "document_too_large" },
    "is larger than the limit of 1 MiB (1,048,576 bytes); split or shorten it",
  ),
  abort: true,
});

export const webUrl = textUpTo(LIMITS.url)
  .trim()
  .refine(isWebUrl, otherwise({ id: "not_a_web_address" }, "must start with http:// or https://"));

/** Text that is no uuid names nothing, so it is looked up as the nil uuid and is not found like any other. */
export const NO_SUCH_UUID = "00000000-0000-0000-0000-000000000000";

export function asUuid(text: string): string {
  const trimmed = text.trim();
  return isUuid(trimmed) ? trimmed.toLowerCase() : NO_SUCH_UUID;
}

const NAMED_BY_KEY = ["Project", "Idea", "Task", "Target"];

/**
 * The uuid of a stored record. "Target" and "Actor" stand for a kind that a sibling field names. A caller may give a
 * key or a prefix for a record that has one: `resolveKeys` replaces it before the operation runs.
 */
export function uuidOf(entity: EntityName | "Target" | "Actor"): z.ZodString {
  if (!NAMED_BY_KEY.includes(entity)) return z.string().overwrite(asUuid).meta({ format: "uuid", entity });
  return z
    .string()
    .overwrite((text) => parseKeyOrPrefix(text) ?? asUuid(text))
    .meta({ entity, unknownKey: "refused" });
}

/** An identifier that the caller may have chosen: a uuid in any letter case, or any other label. */
export const label = nonBlank(textUpTo(128))
  .trim()
  .overwrite((text) => (isUuid(text) ? text.toLowerCase() : text));

/** A task's uuid or key, for an operation that goes on without a task that it cannot find, and warns of it by name. */
export const skippableTask = label.meta({ entity: "Task", unknownKey: "kept" });

export function listOf<Item extends z.ZodType>(item: Item, limit: number): z.ZodArray<Item> {
  return z.array(item).max(limit, `has more than the limit of ${limit} items; send fewer`).meta({ maxItems: limit });
}

export const positiveInteger = z.int32().min(1);

/** Where a read by part starts, in code points. */
export const textOffset = z.int32().min(0).optional().describe("Characters to skip.");

/** Accepted everywhere and documented for REST, but left out of the tool's schema, where it would only cost tokens. */
export function unlisted<Schema extends z.ZodType>(schema: Schema): Schema {
  return schema.meta({ unlisted: true });
}

export const requestId = nonBlank(textUpTo(128)).optional().describe("Unique per intent; makes a retry safe.");
