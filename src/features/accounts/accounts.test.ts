import { expect } from "vitest";
import { visitor } from "../../../test/sign-in/visitor.ts";
import { agentClient, personClient } from "../../../test/support/clients.ts";
import { freshLocation, sharedDatabase, silentLog } from "../../../test/support/database.ts";
import { createWorld, PASSWORD, test } from "../../../test/support/world.ts";
import { openDatabase } from "../../db/database.ts";
import { secondsFromNow } from "../../db/sql.ts";
import { confineTo } from "../../db/tenant.ts";
import { createApp } from "../../server/app.ts";
import { storeOf } from "../subscribers.ts";
import { ensureDefaultUser } from "./default-user.ts";
import { hashPassword } from "./secrets.ts";
import { createUser } from "./users.ts";

const UNAUTHORIZED = { status: 401 };
const login = (email: string, password: string) => ({ method: "POST", body: JSON.stringify({ email, password }) });

test("signing in sets a cookie that scripts cannot read, and signing out ends that session alone", async ({
  world,
}) => {
  const { lead, send } = world;
  const response = await send("/api/auth/default-login", login(` ${lead.email.toUpperCase()} `, PASSWORD));
  const [cookie, ...attributes] = response.headers.getSetCookie()[0].split("; ");
  const me = () => lead.api.getMe({}, { cookie });

  expect(attributes).toEqual(expect.arrayContaining(["HttpOnly", "SameSite=Lax", "Path=/"]));
  expect(await me()).toMatchObject({ type: "user", uuid: lead.uuid, email: lead.email, isAdmin: true });
  expect(JSON.stringify(await world.db.selectFrom("sign_ins").selectAll().execute())).not.toContain(
    cookie.split("=")[1],
  );

  await send("/api/auth/logout", { method: "POST", headers: { cookie } });
  await expect(me()).rejects.toMatchObject(UNAUTHORIZED);
  await lead.api.getMe();
  await world.db
    .updateTable("sign_ins")
    .set({ expiresAt: secondsFromNow(-1) })
    .execute();
  await expect(lead.api.getMe()).rejects.toMatchObject(UNAUTHORIZED);
});

test("a wrong password and an unknown email are refused alike", async ({ world }) => {
  const replies = [];
  for (const attempt of [login(world.lead.email, "wrong"), login("nobody@example.test", PASSWORD)]) {
    const response = await world.send("/api/auth/default-login", attempt);
    replies.push([response.status, response.headers.getSetCookie(), await response.json()]);
  }
  expect(replies[0]).toMatchObject([401, [], { error: { code: "UNAUTHORIZED" } }]);
  expect(replies[1]).toEqual(replies[0]);
});

test("a password is checked against the email's account in each company, and opens only its own", async ({ world }) => {
  const [second, third] = [await createWorld(), await createWorld()];
  const { email } = world.lead;
  const passwordHash = await hashPassword("another", { N: 2, r: 1, p: 1 });
  await second.db.updateTable("users").set({ email, passwordHash }).execute();
  await third.db.updateTable("users").set({ email }).execute();
  const signIn = (fields) => visitor(world.send).post("/auth/default-login", { email, ...fields });

  expect(await signIn({ password: "another" })).toMatchObject({ uuid: second.lead.uuid, workspaces: [{}] });
  const { uuid, workspaces } = await signIn({ password: PASSWORD });
  expect([uuid, workspaces.length]).toEqual([world.lead.uuid, 2]);
  const companyUuid = workspaces[1].uuid;
  expect((await signIn({ password: PASSWORD, companyUuid })).uuid).toBe(third.lead.uuid);
  await expect(signIn({ password: "another", companyUuid })).rejects.toMatchObject(UNAUTHORIZED);
});

test("a write by cookie must come from our own origin, and any request must name a host of ours", async ({ world }) => {
  const publicUrl = new URL("https://chorus.example.test");
  const app = createApp({ database: await sharedDatabase(), log: silentLog, publicUrl, webRoot: undefined });
  const { cookie, email } = world.lead;
  const cases = [
    [200, "http://localhost:8637", "http://localhost:8637"],
    [200, "http://127.0.0.1:8637", undefined],
    [200, "http://[::1]:8637", "http://[::1]:8637"],
    [200, "http://chorus.example.test", "https://chorus.example.test"],
    [200, "http://127.0.0.1:8637", "https://chorus.example.test"],
    [403, "http://localhost:8637", "http://localhost:3000"],
    [403, "http://localhost:8637", "null"],
    [403, "http://localhost:8637", "https://elsewhere.test"],
    [403, "http://elsewhere.test", "http://elsewhere.test"],
    [403, "http://localhost.elsewhere.test", undefined],
  ];
  for (const [status, host, origin] of cases) {
    const headers = origin ? { cookie, origin } : { cookie };
    const response = await app.request(`${host}/api/projects`, { method: "POST", headers, body: '{"name": "New"}' });
    expect(response.status, `${host} from ${origin}`).toBe(status);
  }
  for (const path of ["default-login", "logout"]) {
    const headers = { cookie, origin: "https://elsewhere.test" };
    expect(
      (await app.request(`http://localhost/api/auth/${path}`, { ...login(email, PASSWORD), headers })).status,
    ).toBe(403);
  }
  expect((await app.request("http://elsewhere.test/api/health")).status).toBe(200);
  const signedIn = await app.request("http://localhost/api/auth/default-login", login(email, PASSWORD));
  expect(signedIn.headers.getSetCookie()[0]).toContain("Secure");
});

test("a key is shown once and stored hashed, and stops when it expires or is revoked", async ({ world }) => {
  const { api } = world.lead;
  const first = await world.agent();
  const agentUuid = first.uuid;
  async function newKey(fields: object = {}, headers = {}) {
    const { uuid, key } = await api.createApiKey({ agentUuid, ...fields }, headers);
    const client = agentClient(world.send, { ...first, key });
    await client.call("chorus_checkin");
    return { keyUuid: uuid, key, client };
  }
  const [expiring, revoked] = [
    await newKey({ expiresAt: "2099-01-01T02:00:00+02:00" }),
    await newKey({}, { "idempotency-key": "1" }),
  ];

  expect(revoked.key).toMatch(/^cho_[\w-]{43}$/);
  const agent = await api.getAgent({ agentUuid });
  expect(agent.keys).toMatchObject([
    { lastUsedAt: expect.any(String) },
    { expiresAt: "2099-01-01T00:00:00.000Z" },
    { lastUsedAt: null },
  ]);
  const stored = await Promise.all(
    ["api_keys", "requests", "events"].map((table) => world.db.selectFrom(table).selectAll().execute()),
  );
  expect(JSON.stringify([agent, stored])).not.toContain(revoked.key);

  await world.db
    .updateTable("api_keys")
    .set({ expiresAt: secondsFromNow(-1) })
    .where("uuid", "=", expiring.keyUuid)
    .execute();
  await api.revokeApiKey({ keyUuid: revoked.keyUuid });
  for (const { client } of [expiring, revoked])
    await expect(client.call("chorus_checkin")).rejects.toMatchObject(UNAUTHORIZED);
  await first.call("chorus_checkin");
  await newKey({ expiresAt: "9999-12-31T23:59:59-23:00" });
  await expect(newKey({ expiresAt: "2001-01-01T00:00:00Z" })).rejects.toThrow("expiresAt must lie in the future");
  await expect(newKey({ expiresAt: "tomorrow" })).rejects.toThrow("expiresAt must be an ISO 8601 time");
});

test("an agent holds the union of its roles and extras, as they are at each request", async ({ world }) => {
  const agent = await world.agent([]);
  const cases = [
    [6, { roles: ["developer_agent"] }],
    [10, { roles: ["pm"] }],
    [15, { roles: [" Admin_Agent "] }],
    [7, { roles: ["developer"], permissions: ["task:admin", "task:write"] }],
    [0, { roles: ["root", "constructor"], permissions: ["task:*"] }],
  ];
  for (const [count, grants] of cases) {
    const { warnings } = await world.lead.api.updateAgent({ agentUuid: agent.uuid, permissions: [], ...grants });
    expect((await agent.api.getMe()).permissions, JSON.stringify(grants)).toHaveLength(count);
    expect(warnings).toEqual(count === 0 ? [expect.stringContaining("root, constructor, task:*")] : undefined);
  }
});

test("an agent and its keys are its owner's alone, but the admin can revoke", async ({ world }) => {
  const [owner, colleague] = [await world.person(), await world.person()];
  const agent = await world.agent("developer", { owner });
  const agentUuid = agent.uuid;
  const keyUuid = (await owner.api.getAgent({ agentUuid })).keys[0].uuid;

  for (const { api } of [colleague, world.lead]) {
    for (const name of ["updateAgent", "deleteAgent", "createApiKey", "listAgentSessions"])
      await expect(api[name]({ agentUuid }), name).rejects.toMatchObject({ status: 403 });
  }
  await expect(colleague.api.revokeApiKey({ keyUuid })).rejects.toMatchObject({ status: 403 });
  expect((await colleague.api.listAgents()).total).toBe(0);
  await agent.api.getMe();

  await world.lead.api.revokeApiKey({ keyUuid });
  await expect(agent.api.getMe()).rejects.toMatchObject(UNAUTHORIZED);
});

test("a deleted agent's key stops, its work is free to take, and its history stays", async ({ world }) => {
  const [gone, next] = [await world.agent("pm"), await world.agent("pm")];
  const [ideaUuid, taskUuid] = [await world.idea(), await world.task()];
  await gone.api.claimIdea({ ideaUuid });
  await gone.api.claimTask({ taskUuid });
  await gone.api.addComment({ targetType: "idea", targetUuid: ideaUuid, content: "Mine" });

  await world.lead.api.deleteAgent({ agentUuid: gone.uuid });
  await world.sweep();

  await expect(gone.api.getMe()).rejects.toMatchObject(UNAUTHORIZED);
  expect((await next.call("chorus_get_available_ideas", { projectUuid: world.projectUuid })).total).toBe(1);
  await next.api.claimIdea({ ideaUuid });
  await next.api.claimTask({ taskUuid });
  expect((await next.api.listComments({ targetType: "idea", targetUuid: ideaUuid })).rows[0].author.name).toBe(
    gone.name,
  );
  const { assignees } = await world.lead.api.listAssignees({ for: "idea" });
  expect(assignees.map(({ uuid }) => uuid)).toEqual([next.uuid, world.lead.uuid]);
});

test("a request that names one person does nothing with another's cookie", async ({ world }) => {
  const { lead, send } = world;
  const colleague = await world.person({ name: "Grace" });
  const { call } = visitor(send, colleague.cookie);
  const requests = [
    ["POST", "/projects", { name: "In whose name?" }],
    ["DELETE", `/projects/${world.projectUuid}`],
    ["POST", "/auth/password", { currentPassword: PASSWORD, newPassword: "another password" }],
    ["POST", "/auth/oidc/start", {}],
    ["POST", "/auth/logout"],
    ["GET", "/notifications"],
    ["GET", "/events"],
  ] as const;
  const refused = { status: 409, code: "ANOTHER_PERSON", message: expect.stringContaining("Grace is now signed in") };

  for (const [method, path, body] of requests)
    await expect(call(method)(path, body, { "x-chorus-person": lead.uuid }), path).rejects.toMatchObject(refused);
  await expect(call("GET")(`/events/notifications?person=${lead.uuid}`)).rejects.toMatchObject(refused);

  expect(await call("GET")("/projects")).toMatchObject([{ name: "Project" }]);
  await call("POST")("/projects", { name: "Her own" }, { "x-chorus-person": colleague.uuid.toUpperCase() });
  await personClient(send, colleague.email, PASSWORD);
});

test("the default user is made once, and keeps whatever the configuration leaves unset", async ({ onTestFinished }) => {
  const database = await openDatabase(await freshLocation(), silentLog);
  onTestFinished(() => database.close());
  const app = createApp({ database, log: silentLog, publicUrl: undefined, webRoot: undefined });
  const signIn = (email, password) =>
    personClient(async (path, init) => app.request(`http://localhost${path}`, init), email, password);
  const start = (email?: string, password?: string, generatePassword = false) =>
    ensureDefaultUser(storeOf(database), { email, password, generatePassword });

  const builtIn = { email: "admin@chorus.local", builtInPassword: true, locked: false };
  expect(await Promise.all([start(), start()])).toEqual([builtIn, builtIn]);
  const before = await signIn("admin@chorus.local", "chorus");
  for (const email of [builtIn.email, "other@example.test"]) await before.api.createInvitation({ email });

  const starts = await Promise.all([1, 2].map(() => start(undefined, undefined, true)));
  const generated = starts.flatMap(({ generatedPassword }) => generatedPassword ?? []);
  expect(generated).toHaveLength(1);
  expect((await (await signIn("admin@chorus.local", generated[0])).api.listInvitations()).rows).toEqual([]);

  await start("Lead@Example.test", "another", true);
  await expect(before.api.getMe()).rejects.toMatchObject(UNAUTHORIZED);
  await expect(signIn("lead@example.test", "chorus")).rejects.toMatchObject(UNAUTHORIZED);
  const after = await signIn("lead@example.test", "another");

  expect(await start()).toEqual({ email: "lead@example.test", builtInPassword: false, locked: false });
  await start(undefined, "another");
  expect(await after.api.getMe()).toMatchObject({ uuid: before.uuid, isAdmin: true, hasBuiltInPassword: false });

  await createUser(
    confineTo((await database.db.selectFrom("companies").select("uuid").execute())[0].uuid, database.db),
    {
      email: "taken@example.test",
      name: "Colleague",
      passwordHash: null,
    },
  );
  await expect(start("taken@example.test")).rejects.toThrow("another member has");
});
