import { z } from "zod";
import { distinct } from "../../contract/collections.ts";
import { oneLine } from "../../contract/names.ts";
import { SETUP_ROLES } from "../../contract/setup.ts";
import { listOf, masked, nonBlank, textUpTo } from "../../core/fields.ts";
import { collectSetup, decideSetup, describeSetup, startSetup } from "../../features/accounts/setup-requests.ts";
import { storeOf } from "../../features/subscribers.ts";
import { accountRoute } from "./account-route.ts";
import { personOf } from "./callers.ts";
import { clientAddress } from "./client-address.ts";
import { sessionCookie } from "./cookies.ts";

/** A stranger may have written it, and the person decides by it. */
const shownText = (limit: number): z.ZodString => nonBlank(masked(textUpTo(limit)).overwrite(oneLine));

const code = textUpTo(32).describe("As the terminal shows it. Case and dashes do not matter.");

/** All are POSTs, which keeps codes and tokens out of URLs. */
export const SETUP_ROUTES = {
  startSetup: accountRoute({
    route: "POST /auth/setup",
    description:
      "Ask for agents' keys, as `chorus init` does. Gives a `code` for a person and a `token` to collect with.",
    access: "anyone",
    input: z.object({
      machine: shownText(255),
      directory: shownText(4096),
      remote: shownText(2048).optional(),
      roles: listOf(z.enum(SETUP_ROLES), SETUP_ROLES.length).min(1).overwrite(distinct),
    }),
    run: (c, options, request) => startSetup(options.database.db, request, clientAddress(c, options)),
  }),

  describeSetup: accountRoute({
    route: "POST /auth/setup/request",
    description: "Which machine asks under a code, and for which agents. This changes nothing.",
    access: "people",
    input: z.object({ code }),
    run: async (c, options, input) =>
      describeSetup(options.database.db, await personOf(c, options), input.code, clientAddress(c, options)),
  }),

  decideSetup: accountRoute({
    route: "POST /auth/setup/decision",
    description: "Approve or deny the request under a code. The agents will be yours.",
    access: "people",
    input: z.object({ code, approve: z.boolean() }),
    async run(c, options, input) {
      const decision = { ...input, session: sessionCookie.read(c) ?? "" };
      await decideSetup(options.database.db, await personOf(c, options), decision);
      return {};
    },
  }),

  collectSetup: accountRoute({
    route: "POST /auth/setup/keys",
    description:
      "The `state` of a request: waiting, denied, expired, or approved with its `keys`, which it gives once.",
    access: "anyone",
    input: z.object({ token: textUpTo(128) }),
    run: (_, { database }, { token }) => collectSetup(storeOf(database), token),
  }),
};
