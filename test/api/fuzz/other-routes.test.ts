import fc from "fast-check";
import { expect, test } from "vitest";
import { ACCOUNT_ROUTES } from "../../../src/server/auth/account-routes.ts";
import { newEmail, ROOT, replica, superAdminAccount } from "../../sign-in/visitor.ts";
import { scratchDir } from "../../support/scratch.ts";
import { createWorld, PASSWORD } from "../../support/world.ts";
import { contentsOf, furnish, type Scene } from "../every-operation.ts";
import { type Args, labelOf, MCP_HEADERS, overMcp, overRest, type Request, refusalOf } from "./requests.ts";
import { anythingWrong, changed, drawer, inUrl, jsonOf, PATIENT, RUNS, schemaOf } from "./values.ts";

const draw = drawer();

test(
  "no argument to sign-in or to the super admin's console causes a fault, or a change if refused",
  PATIENT,
  async () => {
    const send = await replica({ superAdmin: await superAdminAccount() });

    /** A company of its own, and a value that works for every field of every route. It has no issuer to call. */
    async function newCompany() {
      const world = await createWorld();
      const { uuid: companyUuid } = await world.db.selectFrom("companies").select("uuid").executeTakeFirstOrThrow();
      const { uuid: invitationUuid, token } = await world.lead.api.createInvitation({ email: newEmail() });
      const uuids = { companyUuid, invitationUuid, userUuid: world.lead.uuid };
      const login = { email: world.lead.email, password: PASSWORD, currentPassword: PASSWORD, newPassword: PASSWORD };
      const admin = await send("/api/admin/login", { method: "POST", body: JSON.stringify(ROOT) });
      const cookie = `${world.lead.cookie}; ${admin.headers.getSetCookie()[0].split(";")[0]}`;
      return {
        world,
        uuids,
        cookie,
        values: { ...uuids, ...login, token, name: "Name", isAdmin: true, query: "?code=a" },
      };
    }

    const accepted = new Set<string>();
    let company = await newCompany();
    for (const [name, route] of ACCOUNT_ROUTES) {
      const schema = schemaOf(route.input);
      for (let run = 0; run < (schema.required || route.list ? 2 * RUNS : 0); run++) {
        const { uuids, cookie, values } = company;
        const working = Object.fromEntries((schema.required ?? []).map((field) => [field, values[field]]));
        const request = overRest(route, draw(changed(schema, working, uuids, run % 2 === 0)) as Args, { cookie });
        const before = await contentsOf(company as Scene);
        if (await refusalOf(send, request)) expect(await contentsOf(company as Scene), labelOf(request)).toBe(before);
        else {
          accepted.add(name);
          company = await newCompany();
        }
      }
    }
    expect(accepted.size).toBeGreaterThan(3);
  },
);

const HEADERS = [
  ...["authorization", "cookie", "origin", "content-type", "accept", "idempotency-key", "last-event-id"],
  ...["x-chorus-project", "x-chorus-project-group", "x-chorus-turn", "x-chorus-tools", "x-forwarded-for"],
  ...["mcp-protocol-version", "mcp-method", "mcp-name", "x-chorus-person", "range", "accept-encoding"],
];

/** Something else in place of one part of a JSON value. */
function mangled(value: unknown): fc.Arbitrary<unknown> {
  const parts = typeof value === "object" ? Object.entries(value) : [];
  const inside = parts.map(([name, part]) => mangled(part).map((other) => ({ ...(value as object), [name]: other })));
  return fc.oneof(anythingWrong, ...inside);
}

test("no header, path, body or MCP message causes a fault or a hang", PATIENT, async () => {
  const { agent, uuids } = await furnish();
  const send = await replica({ dataDir: scratchDir("data"), webRoot: "web", trustProxy: 1 }, "127.0.0.1");
  const headers = { authorization: `Bearer ${agent.key}` };

  const working = fc.constantFrom<Request>(
    overMcp("chorus_checkin", {}, headers),
    overMcp("chorus_report_work", { taskUuid: uuids.taskUuid, report: "Report" }, headers),
    ["/api/projects", { method: "POST", headers, body: '{"name":"Project"}' }],
    ["/api/auth/logout", { method: "POST" }],
    ...["search?q=task", "events", "events/notifications", `hosts/${uuids.hostUuid}/events`].map(
      (path): Request => [`/api/${path}`, { headers }],
    ),
    ["/index.html", {}],
  );
  const encoded = fc.oneof(
    anythingWrong.map(inUrl),
    fc.constantFrom("%", "%00", "%ff", "%c0%80", "..%2f", "9".repeat(30), "2147483648", ",", "bytes=9-1", "\xff\xfe"),
    fc.constantFrom(...Object.values(uuids), `${uuids.projectUuid},`.repeat(300)),
  );
  const withHeader = fc
    .tuple(working, fc.constantFrom(...HEADERS), fc.constantFrom("", "", "Bearer ", "chorus-session="), encoded)
    .map(([[path, init], name, lead, value]): Request => {
      return [path, { ...init, headers: { ...init.headers, [name]: lead + value } }];
    });

  const PATHS = ["/", "/assets/", "/skill/", "/api/", "/api/tasks/", "/api/search?", "/api/search?q="];
  const withPath = fc
    .tuple(fc.constantFrom(...PATHS, "/api/events?lastEventId=", "/api/events?projectUuid="), encoded)
    .map(([start, rest]): Request => [start + rest, { headers }]);

  const message = fc.constantFrom(
    { method: "tools/call", params: { name: "chorus_get_task", arguments: { taskUuid: uuids.taskUuid }, _meta: {} } },
    { method: "tools/list", params: { cursor: "" } },
    {
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "a", version: "1" } },
    },
  );
  const bodies = fc.oneof(
    fc.tuple(fc.constant("/api/mcp"), message.chain((part) => mangled({ jsonrpc: "2.0", id: 1, ...part })).map(jsonOf)),
    fc.tuple(fc.constant("/api/backup"), mangled({ id: "" }).map(jsonOf)),
    fc.tuple(fc.constantFrom("/api/mcp", "/api/projects"), fc.oneof(fc.uint8Array(), anythingWrong.map(jsonOf))),
  );
  const withBody = bodies.map(
    ([path, body]): Request => [path, { method: "POST", headers: { ...MCP_HEADERS, ...headers }, body }],
  );

  const refusals = [];
  for (let run = 0; run < 30 * RUNS; run++)
    for (const requests of [withHeader, withPath, withBody]) {
      const request = draw(requests);
      refusals.push(
        await refusalOf(send, request).catch((error) => {
          throw new Error(`${error.message} with the headers ${JSON.stringify(request[1].headers).slice(0, 500)}`);
        }),
      );
    }
  expect(refusals.filter((refusal) => !refusal).length).toBeGreaterThan(refusals.length / 5);
});
