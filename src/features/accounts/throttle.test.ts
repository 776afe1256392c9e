import { expect } from "vitest";
import { newEmail, ROOT, replica, superAdminAccount, visitor } from "../../../test/sign-in/visitor.ts";
import { sharedDatabase } from "../../../test/support/database.ts";
import { createWorld, PASSWORD, test } from "../../../test/support/world.ts";
import { secondsFromNow } from "../../db/sql.ts";
import { FAILURES_PER_ACCOUNT, FAILURES_PER_ADDRESS } from "./throttle.ts";

const post = (send, path, body, headers = {}) =>
  send(`/api${path}`, { method: "POST", headers, body: JSON.stringify(body) });
const signIn = async (send, email, password, headers?) =>
  (await post(send, "/auth/default-login", { email, password }, headers)).status;
const times = (count, attempt) => Promise.all(Array.from({ length: count }, (_, index) => attempt(index)));
const attempts = async () => (await sharedDatabase()).db.updateTable("sign_in_attempts");

test("an account takes ten wrong passwords a period, over all replicas and however many come at once", async ({
  world,
}) => {
  const { email, api } = world.lead;
  const replicas = [world.send, await replica()];
  const statuses = await times(14, (index) => signIn(replicas[index % 2], email.toUpperCase(), "wrong"));
  expect(statuses.sort()).toEqual([...Array(FAILURES_PER_ACCOUNT).fill(401), 429, 429, 429, 429]);

  const refused = await post(world.send, "/auth/default-login", { email, password: PASSWORD });
  expect((await refused.json()).error).toMatchObject({
    code: "TOO_MANY_REQUESTS",
    message: expect.stringContaining("15 minutes"),
  });
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(800);
  await api.getMe();
  await world.person();

  await (await attempts()).set({ expiresAt: secondsFromNow(-1) }).execute();
  expect(await signIn(world.send, email, PASSWORD)).toBe(200);
});

test("the right password clears its account's count, and a reset lifts the lock", async ({ world: { send, lead } }) => {
  const fail = (count) => times(count, () => signIn(send, lead.email, "wrong"));
  await fail(FAILURES_PER_ACCOUNT - 1);
  expect(await signIn(send, lead.email, PASSWORD)).toBe(200);
  expect(await fail(FAILURES_PER_ACCOUNT)).not.toContain(429);

  const { token } = await lead.api.createInvitation({ email: lead.email });
  await visitor(send).post("/auth/invitation/accept", { token, name: "Lead", password: "a new password" });
  expect(await signIn(send, lead.email, "a new password")).toBe(200);
});

test("signing in to the same email in another company clears no count but its own", async ({
  world: { send, lead },
}) => {
  const other = await createWorld();
  await other.db
    .updateTable("users")
    .set({ email: lead.email, passwordHash: (await superAdminAccount()).passwordHash })
    .execute();
  await times(FAILURES_PER_ACCOUNT - 1, () => signIn(send, lead.email, "wrong"));
  expect(await signIn(send, lead.email, ROOT.password)).toBe(200);
  expect(await signIn(send, lead.email, PASSWORD)).toBe(429);
});

test("an unknown email, the super admin and a change of password are throttled alike", async ({ world }) => {
  const send = await replica({ superAdmin: await superAdminAccount() });
  const ways = [
    ["/auth/default-login", { email: newEmail(), password: "wrong" }],
    ["/admin/login", { email: ROOT.email, password: "wrong" }],
    ["/auth/password", { currentPassword: "wrong", newPassword: "a new password" }],
  ];
  for (const [path, body] of ways) {
    const status = async () => (await post(send, path, body, { cookie: world.lead.cookie })).status;
    expect(await status(), path).not.toBe(429);
    await (await attempts()).set({ count: FAILURES_PER_ACCOUNT }).execute();
    expect(await status(), path).toBe(429);
    await (await attempts()).set({ expiresAt: secondsFromNow(-1) }).execute();
  }
});

test("filling a count by a detour does not tell whether an email has an account", async ({ world }) => {
  const send = await replica({ superAdmin: await superAdminAccount() });
  const detours = [
    ["/auth/default-login", { companyUuid: crypto.randomUUID() }, 429],
    ["/admin/login", {}, 401],
  ];
  for (const [path, fields, status] of detours) {
    for (const email of [(await world.person()).email, newEmail()]) {
      await post(send, path, { email, password: "wrong", ...fields });
      await (await attempts()).set({ count: FAILURES_PER_ACCOUNT }).execute();
      expect(await signIn(send, email, "wrong"), path).toBe(status);
    }
  }
});

test("an address is throttled across accounts, as the trusted proxies saw it, and successes are free", async ({
  world,
}) => {
  const [target, bystander] = [world.lead, await world.person()];
  const from = async ([trustProxy, peer, forwarded], { email }, password) =>
    signIn(await replica({ trustProxy }, peer), email, password, forwarded && { "x-forwarded-for": forwarded });
  for (const peer of ["192.0.2.1", "2001:db8::1"]) await from([0, peer], target, "wrong");
  await (await attempts()).set({ count: FAILURES_PER_ADDRESS - 1 }).execute();
  for (const peer of ["192.0.2.1", "2001:db8::1"]) {
    expect([await from([0, peer], bystander, PASSWORD), await from([0, peer], bystander, "wrong")]).toEqual([200, 401]);
  }

  const cases = [
    [429, [0, "192.0.2.1"]],
    [429, [0, "::ffff:192.0.2.1", "192.0.2.2"]],
    [429, [0, "2001:DB8:0:0:1::2"]],
    [429, [1, "10.0.0.1", "192.0.2.2, 192.0.2.1:4711"]],
    [429, [2, "10.0.0.1", "192.0.2.2,[2001:db8::9]:4711, 10.0.0.2"]],
    [429, [1, "192.0.2.1", "unknown"]],
    [200, [0, "192.0.2.2", "192.0.2.1"]],
    [200, [0, "2001:db8:0:1::1"]],
    [200, [1, "192.0.2.1", "192.0.2.1, 192.0.2.2"]],
  ];
  for (const [status, route] of cases) expect(await from(route, bystander, PASSWORD), String(route)).toBe(status);
});
