import { isDeepStrictEqual } from "node:util";
import { type Expression, type RawBuilder, sql } from "kysely";
import { jsonArrayFrom } from "kysely/helpers/postgres";
import { literals, sub } from "../../db/sql.ts";
import type { CriterionText, RowOf } from "../../db/tables.ts";

/** An edit of a task or an idea keeps the text that it replaced, as `before` in its activity's value. */

export type TaskText = Pick<RowOf<"tasks">, "title" | "description"> & { acceptanceCriteriaItems: CriterionText[] };
export type IdeaText = Pick<RowOf<"ideas">, "title" | "content">;

/** The old value of each field to which an edit gives another, or undefined if there is none. */
export function replacedText<Text extends object>(stored: Text, given: Partial<Text>): Partial<Text> | undefined {
  const fields = (Object.keys(given) as (keyof Text)[]).filter(
    (field) => given[field] !== undefined && !isDeepStrictEqual(given[field] || null, stored[field] || null),
  );
  if (fields.length === 0) return undefined;
  return Object.fromEntries(fields.map((field) => [field, stored[field]])) as Partial<Text>;
}

export type EditedField<Text> = {
  [Field in keyof Text]: { field: Field; before: Text[Field]; by: string[] };
}[keyof Text];

/** Each field of a record that has been edited since a time, with the value that it had then and its editors' names. */
export function fieldsEditedSince<Text>(
  uuid: Expression<string>,
  since: Expression<string>,
): RawBuilder<EditedField<Text>[]> {
  const edited = sub
    .selectFrom(["activities as edit", sql`json_each(edit.value -> 'before')`.as("replaced")])
    .select([
      sql`replaced.key`.as("field"),
      sql`(array_agg(replaced.value order by edit.seq))[1]`.as("before"),
      sql`array_agg(distinct edit."actorName")`.as("by"),
    ])
    .where("edit.targetUuid", "=", uuid)
    .where("edit.action", "in", literals(["edited", "updated", "status_changed"]))
    .where("edit.createdAt", ">=", since)
    .groupBy(sql`replaced.key`)
    .orderBy(sql`replaced.key`, "desc");
  return jsonArrayFrom(edited).$castTo();
}

/** A record's text as it was before those edits. */
export function textBefore<Text>(present: Text, edited: EditedField<Text>[]): Text {
  return { ...present, ...Object.fromEntries(edited.map(({ field, before }) => [field, before])) };
}
