import { z } from "zod";
import { distinct } from "../../contract/collections.ts";
import { NOTIFICATIONS, type NotificationSwitch, ROUTINE_SWITCHES } from "../../contract/vocabulary.ts";
import { isPerson } from "../../core/caller.ts";
import { type Context, operation } from "../../core/operation.ts";
import type { RowOf } from "../../db/tables.ts";

const SWITCHES = distinct([...Object.values(NOTIFICATIONS).flatMap((kind) => kind.switch ?? []), ...ROUTINE_SWITCHES]);

export const CHOICES = ["type", "mutedNotifications", "chosenNotifications"] as const;
export type Choices = Pick<RowOf<"actors">, (typeof CHOICES)[number]>;

export function isOn(actor: Choices, name: NotificationSwitch): boolean {
  if (actor.mutedNotifications.includes(name)) return false;
  const startsOff = isPerson(actor) && ROUTINE_SWITCHES.some((routine) => routine === name);
  return !startsOff || actor.chosenNotifications.includes(name);
}

function forEachSwitch<T>(valueFor: (name: NotificationSwitch) => T): Record<NotificationSwitch, T> {
  return Object.fromEntries(SWITCHES.map((name) => [name, valueFor(name)])) as Record<NotificationSwitch, T>;
}

function choicesOf({ db, caller }: Context) {
  return db.selectFrom("actors").select(CHOICES).where("uuid", "=", caller.uuid);
}

export const getNotificationPreferences = operation({
  route: "GET /notifications/preferences",
  description: "Which kinds of notification you get.",
  permission: null,
  effect: "read",
  input: z.object({}),
  async run(context) {
    const choices = await choicesOf(context).executeTakeFirstOrThrow();
    return forEachSwitch((name) => isOn(choices, name));
  },
});

export const setNotificationPreferences = operation({
  route: "PUT /notifications/preferences",
  description: "Change the given switches. The reply has all of them.",
  permission: null,
  effect: "overwrite",
  input: z.object(forEachSwitch(() => z.boolean().optional())),
  async run(context, changes) {
    const before = await choicesOf(context).forNoKeyUpdate().executeTakeFirstOrThrow();
    const turned = (position: boolean, earlier: NotificationSwitch[]): NotificationSwitch[] =>
      SWITCHES.filter((name) => (changes[name] === undefined ? earlier.includes(name) : changes[name] === position));
    const choices = await context.db
      .updateTable("actors")
      .set({
        mutedNotifications: turned(false, before.mutedNotifications),
        chosenNotifications: turned(true, before.chosenNotifications),
      })
      .where("uuid", "=", context.caller.uuid)
      .returning(CHOICES)
      .executeTakeFirstOrThrow();
    return forEachSwitch((name) => isOn(choices, name));
  },
});
