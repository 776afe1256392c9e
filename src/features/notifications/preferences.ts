import { z } from "zod";
import { distinct } from "../../contract/collections.ts";
import { NOTIFICATIONS, type NotificationSwitch } from "../../contract/vocabulary.ts";
import { type Context, operation } from "../../core/operation.ts";

const SWITCHES = distinct(Object.values(NOTIFICATIONS).flatMap((kind) => kind.switch ?? []));

function forEachSwitch<T>(valueFor: (name: NotificationSwitch) => T): Record<NotificationSwitch, T> {
  return Object.fromEntries(SWITCHES.map((name) => [name, valueFor(name)])) as Record<NotificationSwitch, T>;
}

function mutedBy({ db, caller }: Context) {
  return db.selectFrom("actors").select("mutedNotifications").where("uuid", "=", caller.uuid);
}

export const getNotificationPreferences = operation({
  route: "GET /notifications/preferences",
  description: "Which kinds of notification you get.",
  permission: null,
  effect: "read",
  input: z.object({}),
  async run(context) {
    const { mutedNotifications } = await mutedBy(context).executeTakeFirstOrThrow();
    return forEachSwitch((name) => !mutedNotifications.includes(name));
  },
});

export const setNotificationPreferences = operation({
  route: "PUT /notifications/preferences",
  description: "Change the given switches. The reply has all of them.",
  permission: null,
  effect: "write",
  input: z.object(forEachSwitch(() => z.boolean().optional())),
  async run(context, changes) {
    const { mutedNotifications } = await mutedBy(context).forNoKeyUpdate().executeTakeFirstOrThrow();
    const switches = forEachSwitch((name) => changes[name] ?? !mutedNotifications.includes(name));
    await context.db
      .updateTable("actors")
      .set({ mutedNotifications: SWITCHES.filter((name) => !switches[name]) })
      .where("uuid", "=", context.caller.uuid)
      .execute();
    return switches;
  },
});
