import { sql } from "kysely";
import { beforeAll, expect } from "vitest";
import {
  newEmail,
  ROOT,
  replica,
  superAdminAccount,
  superAdminOf,
  type Visitor,
  visitor,
} from "../../../test/sign-in/visitor.ts";
import type { Send } from "../../../test/support/clients.ts";
import { sharedDatabase } from "../../../test/support/database.ts";
import { createWorld, PASSWORD, question, test } from "../../../test/support/world.ts";
import { routeOf } from "../../core/operation.ts";
import { secondsFromNow } from "../../db/sql.ts";
import { ACCOUNT_ROUTES } from "../../server/auth/account-routes.ts";

const UNAUTHORIZED = { status: 401 };
let send: Send;
let root: Visitor;

beforeAll(async () => {
  send = await replica({ superAdmin: await superAdminAccount() });
  root = await superAdminOf(send);
});

const uuidOf = async ({ db }) => (await db.selectFrom("companies").select("uuid").executeTakeFirstOrThrow()).uuid;
const pathOf = async (world) => `/admin/companies/${await uuidOf(world)}`;

test("the console is the super admin's alone, who is nobody in any company", async ({ world }) => {
  const [person, agent] = [visitor(send, world.lead.cookie), await world.agent("admin")];
  const routes = ACCOUNT_ROUTES.map(([, route]) => routeOf(route));
  const guarded = routes.filter(({ path }) => /^\/admin\/(?!log(in|out)$)/.test(path));
  expect(guarded.length).toBeGreaterThan(8);
  for (const { method, path } of guarded) {
    const call = person.call(method)(path, undefined, { authorization: `Bearer ${agent.key}` });
    await expect(call, `${method} ${path}`).rejects.toMatchObject(UNAUTHORIZED);
  }
  for (const { method, path } of routes.filter(({ method }) => method !== "GET")) {
    const call = root.call(method)(path, {}, { origin: "https://elsewhere.test" });
    await expect(call, `${method} ${path}`).rejects.toThrow("another site");
  }
  await expect(root.get("/projects")).rejects.toMatchObject(UNAUTHORIZED);
  await expect(person.post("/admin/login", { ...world.lead, password: PASSWORD })).rejects.toMatchObject(UNAUTHORIZED);
  await expect(visitor(world.send).post("/admin/login", ROOT)).rejects.toThrow("SUPER_ADMIN_EMAIL");
});

test("the super admin's session ends at sign-out, after a day, and with a new password", async () => {
  const superAdmin = await superAdminAccount();
  const [first, second] = [await replica({ superAdmin }), await replica({ superAdmin })];
  async function signIn() {
    const body = JSON.stringify({ ...ROOT, email: ROOT.email.toUpperCase() });
    const [line] = (await first("/api/admin/login", { method: "POST", body })).headers.getSetCookie();
    expect(line.split("; ")).toEqual(expect.arrayContaining(["HttpOnly", "SameSite=Lax", "Max-Age=86400"]));
    return line.split(";")[0];
  }
  const overview = (replica, cookie) => visitor(replica, cookie).get("/admin/overview");
  const [left, kept] = [await signIn(), await signIn()];

  await visitor(first, left).post("/admin/logout");
  await expect(overview(second, left)).rejects.toMatchObject(UNAUTHORIZED);
  await overview(second, kept);
  await expect(overview(send, kept)).rejects.toMatchObject(UNAUTHORIZED);
  await (await sharedDatabase()).db
    .updateTable("admin_sign_ins")
    .set({ expiresAt: secondsFromNow(-1) })
    .execute();
  await expect(overview(second, kept)).rejects.toMatchObject(UNAUTHORIZED);
  root = await superAdminOf(send);
});

test("a company's settings are tidied or refused, and an edit keeps what it leaves out", async () => {
  const { uuid, ...created } = await root.post("/admin/companies", {
    name: " Payments ",
    emailDomains: ["@Example.TEST ", "example.test"],
    oidcIssuer: " https://ID.example.test/realm/.well-known/openid-configuration",
  });
  const settings = { name: "Payments", emailDomains: ["example.test"], oidcIssuer: "https://id.example.test/realm" };
  expect(created).toMatchObject({ ...settings, oidcEnabled: false, hasAdmin: false });

  const edit = (fields) => root.patch(`/admin/companies/${uuid}`, fields);
  const issuers = ["http://id.example.test", "http://127.0.0.1.example.test", "https://a:b@id.example.test", "id.test"];
  for (const oidcIssuer of [...issuers, "https://id.example.test/?a", "https://id.example.test/.well-known/a"])
    await expect(edit({ oidcIssuer }), oidcIssuer).rejects.toThrow("oidcIssuer must be an https:// address");
  await expect(edit({ emailDomains: ["a@example.test"] })).rejects.toThrow("must be a domain");
  await expect(edit({ name: "Other", oidcEnabled: true })).rejects.toThrow("needs an issuer and a client ID");
  expect(await edit({ oidcClientId: "chorus" })).toMatchObject({ ...settings, oidcClientId: "chorus" });
  expect(await edit({ oidcIssuer: "" })).toMatchObject({ oidcIssuer: null, oidcClientId: "chorus" });
  await expect(root.patch("/admin/companies/none", {})).rejects.toMatchObject({ status: 404 });
});

test("a new company gets its first person by the super admin's link, as its admin", async () => {
  const before = await root.get("/admin/overview");
  const { uuid } = await root.post("/admin/companies", { name: "Search" });
  const { token } = await root.post(`/admin/companies/${uuid}/invitations`, { email: newEmail() });
  const first = visitor(send);
  await first.post("/auth/invitation/accept", { token, name: "Lead", password: PASSWORD });
  expect(await first.get("/auth/me")).toMatchObject({ workspaceName: "Search", isAdmin: true });
  expect(await first.get("/projects")).toEqual([]);

  await first.post("/agents", { name: "Builder" });
  const { companies, users, agents } = before;
  expect(await root.get("/admin/overview")).toMatchObject({
    companies: companies + 1,
    users: users + 1,
    agents: agents + 1,
  });
  expect(await root.get(`/admin/companies?pageSize=1&page=${companies + 1}`)).toMatchObject([
    { uuid, userCount: 1, agentCount: 1, projectCount: 0, hasAdmin: true },
  ]);
});

test("the super admin names an admin and takes that back, with the links that they made", async ({ world }) => {
  const member = await world.person();
  const name = async (isAdmin, where = world) =>
    root.patch(`${await pathOf(where)}/members/${member.uuid}`, { isAdmin });
  await expect(name(true, await createWorld())).rejects.toMatchObject({ status: 404 });
  await name(true);
  const { token } = await member.api.createInvitation({ email: world.lead.email });
  await name(false);
  await expect(member.api.listInvitations()).rejects.toMatchObject({ status: 403 });
  await expect(visitor(send).post("/auth/invitation", { token })).rejects.toMatchObject({ status: 404 });
});

test("the default user stays: enabled, an admin, and in a company", async ({ world, onTestFinished }) => {
  const { uuid } = await world.person({ isAdmin: true });
  const mark = (isDefault) => world.db.updateTable("users").set({ isDefault }).where("uuid", "=", uuid).execute();
  await mark(true);
  onTestFinished(() => mark(false));
  const path = await pathOf(world);
  await expect(world.lead.api.disableMember({ userUuid: uuid })).rejects.toThrow("default user");
  await expect(root.patch(`${path}/members/${uuid}`, { isAdmin: false })).rejects.toThrow("default user");
  await expect(root.delete(path)).rejects.toThrow("default user");
});

test("deleting a company leaves no row of it in any table, and no other company notices", async ({ world }) => {
  const { api } = world.lead;
  const [pm, other] = [await world.agent("admin"), await createWorld()];
  const { taskUuids } = await world.approvedProposal(pm);
  const ideaUuid = await world.idea();
  await api.assignIdea({ ideaUuid, assigneeType: "agent", assigneeUuid: pm.uuid });
  await pm.api.startElaboration({ ideaUuid, depth: "minimal", questions: [question("q")] });
  await pm.api.addComment({ targetType: "idea", targetUuid: ideaUuid, content: "Asked" }, { "idempotency-key": "1" });
  await pm.api.addReference({
    targetType: "idea",
    targetUuid: ideaUuid,
    type: "docs",
    url: "https://a.test",
    title: "A",
  });
  const { uuid: sessionUuid } = await pm.api.createSession({ name: "Worker" });
  await pm.api.checkInToTask({ sessionUuid, taskUuid: await world.task() });
  await world.task({ dependsOnTaskUuids: taskUuids });
  await world.submit(await world.agent(), taskUuids[0]);
  await api.createProjectGroup({ name: "Group" });
  await api.createInvitation({ email: newEmail() });

  const { db } = await sharedDatabase();
  const tables = (await db.introspection.getTables()).filter(({ columns }) =>
    columns.some((c) => c.name === "companyUuid"),
  );
  async function tablesWithRowsOf(uuid) {
    const selects = tables.map(
      ({ name }) =>
        sql`select ${sql.lit(name)} as name, count(*) from ${sql.table(name)} where "companyUuid" = ${uuid}`,
    );
    return (await sql.join(selects, sql` union all `).execute(db)).rows.filter(({ count }) => count > 0);
  }
  const [ours, theirs] = [await uuidOf(world), await uuidOf(other)];
  const theirRows = await tablesWithRowsOf(theirs);
  expect((await tablesWithRowsOf(ours)).length).toBeGreaterThan(28);

  await root.delete(`/admin/companies/${ours}`);
  expect(await tablesWithRowsOf(ours)).toEqual([]);
  expect(await tablesWithRowsOf(theirs)).toEqual(theirRows);
  for (const caller of [world.lead, pm]) await expect(caller.api.getMe()).rejects.toMatchObject(UNAUTHORIZED);
  await expect(root.delete(`/admin/companies/${ours}`)).rejects.toMatchObject({ status: 404 });
});

test("a repeated request for a company makes one", async () => {
  const create = (requestId: string) => root.post("/admin/companies", { name: "Twice", requestId });
  const [first, again, other] = [await create("one"), await create("one"), await create("two")];
  expect(again).toEqual(first);
  expect(other.uuid).not.toBe(first.uuid);
  expect(await root.get(`/admin/companies/${first.uuid}`)).toMatchObject({ name: "Twice" });
});
