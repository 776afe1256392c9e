import { z } from "zod";
import { operation } from "../../core/operation.ts";
import { readMember } from "./members.ts";

export const getMe = operation({
  route: "GET /auth/me",
  description:
    "The caller: a signed-in person, or the agent whose key was sent. A stream resumed at its lastEventId misses no later change.",
  permission: null,
  effect: "read",
  input: z.object({}),
  async run({ db, caller: { type, uuid, name, isAdmin, permissions } }) {
    const account = await db
      .selectFrom("companies")
      .leftJoin("users", (join) => join.on("users.uuid", "=", uuid))
      .select(["companies.name as workspaceName", "users.email", "users.hasBuiltInPassword"])
      .select((eb) => eb.selectFrom("event_counters").select("position").as("lastEventId"))
      .executeTakeFirstOrThrow();
    return {
      type,
      uuid,
      name,
      isAdmin,
      permissions,
      ...account,
      lastEventId: String(account.lastEventId ?? 0),
      hasBuiltInPassword: account.hasBuiltInPassword ?? false,
    };
  },
});

export const getAccount = operation({
  route: "GET /auth/account",
  description: "How you sign in, and whether your company has single sign-on.",
  permission: "people",
  effect: "read",
  input: z.object({}),
  async run(context) {
    const workspace = await context.db
      .selectFrom("companies")
      .select("oidcEnabled as offersSso")
      .executeTakeFirstOrThrow();
    return { ...(await readMember(context, context.caller.uuid)), ...workspace };
  },
});
