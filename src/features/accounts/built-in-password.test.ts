import { test as baseTest, expect } from "vitest";
import { ROOT, superAdminAccount, superAdminOf, visitor } from "../../../test/sign-in/visitor.ts";
import { agentClient, personClient } from "../../../test/support/clients.ts";
import { freshLocation, silentLog } from "../../../test/support/database.ts";
import { openDatabase } from "../../db/database.ts";
import { secondsFromNow } from "../../db/sql.ts";
import { createApp } from "../../server/app.ts";
import { storeOf } from "../subscribers.ts";
import { ensureDefaultUser } from "./default-user.ts";
import { issuePasswordCode } from "./password-codes.ts";
import { FAILURES_PER_ACCOUNT } from "./throttle.ts";

const [EMAIL, OWN] = ["admin@chorus.local", "a password of my own"];
const [SIGNED_OUT, LOCKED] = [{ status: 401 }, { status: 409, code: "PASSWORD_LOCKED" }];

/** A new server on a database of its own, since the rules under test span all companies. */
async function newServer() {
  const database = await openDatabase(await freshLocation(), silentLog);
  const { db } = database;
  const superAdmin = await superAdminAccount();
  const app = createApp({ database, log: silentLog, publicUrl: undefined, webRoot: undefined, superAdmin });
  const send = async (path, init) => app.request(`http://localhost${path}`, init);
  const start = (password?: string) => ensureDefaultUser(storeOf(database), { email: undefined, password });
  const signIn = (password = "chorus", email = EMAIL) => personClient(send, email, password);
  const accept = ({ token }) => visitor(send).post("/auth/invitation/accept", { token, name: "Name", password: OWN });
  await start();
  const first = await signIn();

  return {
    database,
    send,
    start,
    signIn,
    accept,
    first,
    code: () => issuePasswordCode(db),
    replace: (code, newPassword = OWN) => visitor(send).post("/auth/password/replace", { code, newPassword }),

    async join(invitation) {
      await accept(invitation);
      return signIn(OWN, invitation.email);
    },

    /** Makes a key beside the built-in password, as the release before this rule did. */
    async olderKey(owner = first) {
      const flag = (hasBuiltInPassword) =>
        db.updateTable("users").set({ hasBuiltInPassword }).where("isDefault", "=", true);
      await flag(false).execute();
      const key = await newKey(owner);
      await flag(true).execute();
      return key;
    },

    /** All that whoever holds the first user's session can leave behind. Resolves to a check that none of it works. */
    async footholds(person = first) {
      const links = [await person.api.createInvitation({ email: EMAIL })];
      links.push(await person.api.createInvitation({ email: "new@example.test" }));
      const link = { oidcIssuer: "https://provider.test/", oidcSubject: "someone" };
      await db.updateTable("users").set(link).where("uuid", "=", person.uuid).execute();
      const streamEnded = (await send("/api/events", { headers: { cookie: person.cookie } })).text();
      return async function expectAllGone() {
        await streamEnded;
        await expect(person.api.getMe()).rejects.toMatchObject(SIGNED_OUT);
        for (const each of links) await expect(accept(each)).rejects.toMatchObject({ status: 404 });
        expect(await db.selectFrom("users").select("uuid").where("oidcSubject", "is not", null).execute()).toEqual([]);
      };
    },
  };
}

async function newKey({ api }) {
  const { uuid } = await api.createAgent({ name: "Builder", roles: ["admin"] });
  return api.createApiKey({ agentUuid: uuid });
}

const test = baseTest.extend<{ server: Awaited<ReturnType<typeof newServer>> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  async server({}, use) {
    const server = await newServer();
    await use(server);
    await server.database.close();
  },
});

test("while the built-in password stands, nobody in any company can make a key", async ({ server }) => {
  const { first, send } = server;
  const colleague = await server.join(await first.api.createInvitation({ email: "colleague@example.test" }));
  const root = await superAdminOf(send);
  const { uuid } = await root.post("/admin/companies", { name: "Other" });
  const stranger = await server.join(await root.post(`/admin/companies/${uuid}/invitations`, { email: ROOT.email }));

  for (const person of [first, colleague, stranger])
    await expect(newKey(person)).rejects.toMatchObject({ status: 409, code: "BUILT_IN_PASSWORD" });
  expect(await server.code()).toBeUndefined();
  await expect(server.replace("0000-0000-0000-0000")).rejects.toThrow("takes no code");

  const expectAllGone = await server.footholds(await server.signIn());
  await visitor(send, first.cookie).post("/auth/password", { newPassword: OWN });

  await expectAllGone();
  for (const person of [first, colleague, stranger]) expect((await newKey(person)).key).toMatch(/^cho_/);
  await expect(server.signIn()).rejects.toMatchObject(SIGNED_OUT);
  await expect(visitor(send, first.cookie).post("/auth/password", { newPassword: "another one" })).rejects.toThrow(
    "current password is wrong",
  );
});

test("on a server that has keys, the built-in password opens nothing, and only a code replaces it", async ({
  server,
}) => {
  const { first, send } = server;
  const colleague = await server.join(await first.api.createInvitation({ email: "colleague@example.test" }));
  const expectAllGone = await server.footholds();
  const { key, agentUuid } = await server.olderKey();
  const agent = agentClient(send, { uuid: agentUuid, name: "Builder", key });
  const change = { currentPassword: "chorus", newPassword: OWN };
  // A session that an older replica made is dead even before a start clears it away.
  await expect(visitor(send, first.cookie).post("/auth/password", change)).rejects.toMatchObject(SIGNED_OUT);

  expect(await server.start()).toMatchObject({ builtInPassword: true, locked: true });
  const codes = [await server.code(), await server.code()];

  await expectAllGone();
  const refused = await send("/api/auth/default-login", {
    method: "POST",
    body: JSON.stringify({ email: EMAIL, password: "chorus" }),
  });
  expect([refused.status, refused.headers.getSetCookie()]).toEqual([409, []]);
  await expect(server.signIn("wrong")).rejects.toMatchObject(SIGNED_OUT);
  for (const { api, uuid } of [agent, colleague]) expect(await api.getMe()).toMatchObject({ uuid });
  for (const code of ["", "chorus", "0000-0000-0000-0000"])
    await expect(server.replace(code)).rejects.toThrow("The code is wrong");
  await expect(server.replace(codes[0], "chorus")).rejects.toThrow("at least 8");

  const uses = await Promise.allSettled(
    codes.map((code) => server.replace(` ${code.toUpperCase().replace("-", " ")}`)),
  );

  expect(uses.flatMap(({ value }) => value ?? [])).toMatchObject([{ uuid: first.uuid }]);
  await expect(server.signIn()).rejects.toMatchObject(SIGNED_OUT);
  await newKey(await server.signIn(OWN));
  await expectAllGone();
});

test("setting the built-in password again locks it, whoever's the key and even if it is revoked", async ({
  server,
}) => {
  const colleague = await server.join(await server.first.api.createInvitation({ email: "colleague@example.test" }));
  const { uuid: keyUuid, agentUuid } = await server.olderKey(colleague);
  await colleague.api.revokeApiKey({ keyUuid });
  await colleague.api.deleteAgent({ agentUuid });

  for (const spelling of ["chorus", "ｃｈｏｒｕｓ"]) {
    const earlierCode = await server.code();
    expect(await server.start(OWN)).toMatchObject({ builtInPassword: false, locked: false });
    const person = await server.signIn(OWN);

    expect(await server.start(spelling)).toMatchObject({ builtInPassword: true, locked: true });

    await expect(server.signIn()).rejects.toMatchObject(LOCKED);
    await expect(person.api.getMe()).rejects.toMatchObject(SIGNED_OUT);
    await expect(server.replace(earlierCode)).rejects.toThrow("The code is wrong");
  }
});

test("a code is stored only as a hash, expires, and cannot be guessed at length", async ({ server }) => {
  const { db } = server.database;
  await server.olderKey();
  const expired = await server.code();
  await db
    .updateTable("password_codes")
    .set({ expiresAt: secondsFromNow(-1) })
    .execute();
  await expect(server.replace(expired)).rejects.toThrow("more than 24 hours old");
  const code = await server.code();
  const stored = await db.selectFrom("password_codes").selectAll().execute();
  expect(stored).toHaveLength(1);
  expect(JSON.stringify(stored).replaceAll("-", "")).not.toContain(code.replaceAll("-", ""));

  const guesses = Array.from({ length: FAILURES_PER_ACCOUNT + 2 }, (_, guess) => server.replace(String(guess)));
  const statuses = (await Promise.allSettled(guesses)).map(({ reason }) => reason.status);

  expect(statuses.sort()).toEqual([...Array(FAILURES_PER_ACCOUNT - 1).fill(403), 429, 429, 429]);
  await expect(server.replace(code)).rejects.toThrow("Too many wrong codes");
  await db
    .updateTable("sign_in_attempts")
    .set({ expiresAt: secondsFromNow(-1) })
    .execute();
  expect(await server.replace(code)).toMatchObject({ uuid: server.first.uuid });
});
