import { z } from "zod";
import { isSameValue } from "../contract/same-value.ts";
import { conflict, FOR_PROGRAMS, invalid } from "./errors.ts";
import { unlisted } from "./fields.ts";

export const expected = unlisted(
  z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Fields of the record, as you read them. The edit is refused if one of them has changed since."),
);

/**
 * Refuses an edit that would overwrite what its author has not seen. `current` must be read under the record's lock,
 * and holds the fields that `expected` may name.
 */
export function requireUnchanged(given: z.output<typeof expected>, current: object): void {
  const names = Object.keys(given ?? {});
  if (!names.every((name) => Object.hasOwn(current, name)))
    throw invalid(FOR_PROGRAMS, `expected may name only these fields: ${Object.keys(current).join(", ")}.`);
  const changed = Object.entries(current).filter(
    ([name, value]) => names.includes(name) && !isSameValue(given?.[name], value),
  );
  if (changed.length === 0) return;
  throw conflict(
    { id: "changed_meanwhile" },
    `Someone has changed ${changed.map(([name]) => name).join(" and ")} since you read it. Read it again, and apply your change to that.`,
    { current: Object.fromEntries(changed) },
  );
}
