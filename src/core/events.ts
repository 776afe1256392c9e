import type { ChorusEvent, EventType, RecordRef, Subject } from "../contract/events.ts";
import type { EntityType } from "../contract/vocabulary.ts";
import type { Caller } from "./caller.ts";
import type { Context } from "./operation.ts";

export function subjectOf(type: EntityType, row: { uuid: string; title: string; projectUuid: string }): Subject {
  return { type, uuid: row.uuid, title: row.title, projectUuid: row.projectUuid };
}

/** A subscriber's table: what follows from each type of event that it cares about. */
export type Rules<Result> = { [Type in EventType]?: (event: ChorusEvent<Type>, actor: Caller) => Result };

export function applyRule<Result, Type extends EventType>(
  rules: Rules<Result>,
  event: ChorusEvent<Type>,
  actor: Caller,
): Result | undefined {
  return rules[event.type]?.(event, actor);
}

/** For `events.filter`: those that a table has a rule for. */
export function handledBy<Type extends EventType>(rules: Record<Type, unknown>) {
  return (event: ChorusEvent): event is Extract<ChorusEvent, { type: Type }> => event.type in rules;
}

/** Says that a record changed in a way that needs no line in the audit trail. */
export function touch({ emit }: Pick<Context, "emit">, subject: RecordRef, action?: "created" | "deleted"): void {
  emit({ type: "record.touched", subject, action });
}
