import { expect } from "vitest";
import { replica, visitor } from "../../../test/sign-in/visitor.ts";
import { agentClient } from "../../../test/support/clients.ts";
import { sharedDatabase } from "../../../test/support/database.ts";
import { createWorld, test } from "../../../test/support/world.ts";
import { secondsFromNow } from "../../db/sql.ts";
import { hashToken } from "./secrets.ts";
import { FAILURES_PER_ACCOUNT, SETUPS_PER_ADDRESS } from "./throttle.ts";

const REQUEST = { machine: "laptop", directory: "/code/shop", roles: ["builder", "reviewer"] };
const NO_SUCH_CODE = { status: 404 };

async function ask(world, fields = {}, send = world.send) {
  const { code, token } = await visitor(send).post("/auth/setup", { ...REQUEST, ...fields });
  const as = (person) => visitor(world.send, person.cookie);
  return {
    code,
    token,
    describe: (typed = code, person = world.lead) => as(person).post("/auth/setup/request", { code: typed }),
    decide: (approve, person = world.lead) => as(person).post("/auth/setup/decision", { code, approve }),
    collect: (given = token) => visitor(send).post("/auth/setup/keys", { token: given }),
  };
}

async function approved(world) {
  const request = await ask(world);
  await request.decide(true);
  const { keys } = await request.collect();
  return Promise.all(keys.map(({ key }) => agentClient(world.send, { key }).api.getMe()));
}

test("an approval gives the terminal two agents' keys, once, and neither code nor token is stored", async ({
  world,
}) => {
  const request = await ask(world, { machine: "lap\u202etop\n" }, await replica({}, "192.0.2.7"));
  const stored = JSON.stringify(await (await sharedDatabase()).db.selectFrom("setup_requests").selectAll().execute());
  for (const secret of [request.code, request.code.replace("-", ""), request.token])
    expect(stored).not.toContain(secret);
  expect(await request.collect()).toEqual({ state: "waiting" });
  expect(await request.describe(` ${request.code.toLowerCase().replace("-", " ")}`)).toMatchObject({
    directory: "/code/shop",
    otherAddress: "192.0.2.7",
    agents: [{ name: "Builder on lap top" }, { name: "Reviewer on lap top" }],
  });

  await request.decide(true);
  await expect(request.decide(true, (await createWorld()).lead)).rejects.toMatchObject(NO_SUCH_CODE);
  expect(await request.collect(request.code)).toEqual({ state: "expired" });
  const outcomes = await Promise.all([request.collect(), request.collect()]);
  expect(outcomes.map(({ state }) => state).sort()).toEqual(["approved", "expired"]);
  const [builder, reviewer] = outcomes.find(({ keys }) => keys).keys.map((each) => agentClient(world.send, each));
  expect((await builder.api.getMe()).permissions).not.toContain("task:admin");
  expect((await reviewer.api.getMe()).permissions).toContain("task:admin");
  const owned = { owner: { uuid: world.lead.uuid }, keys: [{}] };
  expect((await world.lead.api.listAgents()).rows).toMatchObject([owned, owned]);
});

test("only a person decides, and a denial, an expiry or a sign-out creates nothing", async ({ world }) => {
  const { key } = await world.agent("admin");
  const [denied, late, abandoned] = [await ask(world), await ask(world), await ask(world)];
  const asAgent = { authorization: `Bearer ${key}` };
  await expect(
    visitor(world.send).post("/auth/setup/decision", { code: denied.code, approve: true }, asAgent),
  ).rejects.toMatchObject({ status: 401 });

  await denied.decide(false);
  await expect(denied.decide(true)).rejects.toMatchObject(NO_SUCH_CODE);
  expect(await denied.collect()).toEqual({ state: "denied" });

  const requests = (await sharedDatabase()).db.updateTable("setup_requests");
  await requests
    .set({ expiresAt: secondsFromNow(-1) })
    .where("tokenHash", "=", hashToken(late.token))
    .execute();
  await expect(late.decide(true)).rejects.toMatchObject(NO_SUCH_CODE);
  expect(await late.collect()).toEqual({ state: "expired" });

  const colleague = await world.person();
  await abandoned.decide(true, colleague);
  await visitor(world.send, colleague.cookie).post("/auth/logout");
  expect(await abandoned.collect()).toEqual({ state: "expired" });
  expect((await world.lead.api.listAgents()).rows).toHaveLength(1);
});

test("a machine that asks again gets its agents back, but never one whose rights have been changed", async ({
  world,
}) => {
  const [builder, reviewer] = await approved(world);
  await world.lead.api.updateAgent({ agentUuid: builder.uuid, roles: ["admin_agent"] });
  const [second, sameReviewer] = await approved(world);
  expect(sameReviewer.uuid).toBe(reviewer.uuid);
  expect(second.permissions).toEqual(builder.permissions);
  expect(second.uuid).not.toBe(builder.uuid);
});

test("wrong codes are limited for each person, and requests for each address", async ({ world }) => {
  const request = await ask(world);
  for (let tried = 0; tried < FAILURES_PER_ACCOUNT; tried++) {
    await request.describe();
    await expect(request.describe("AAAA-AAAA")).rejects.toMatchObject(NO_SUCH_CODE);
  }
  await expect(request.decide(true)).rejects.toMatchObject({ status: 429 });
  await request.decide(true, await world.person());

  const send = await replica({}, "192.0.2.8");
  await Promise.all(Array.from({ length: SETUPS_PER_ADDRESS }, () => ask(world, {}, send)));
  await expect(ask(world, {}, send)).rejects.toMatchObject({ status: 429 });
});
