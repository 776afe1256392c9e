import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { type IdentityProvider, startProvider, withClaims } from "../../../test/sign-in/provider.ts";
import {
  newEmail,
  replica,
  superAdminAccount,
  superAdminOf,
  type Visitor,
  visitor,
} from "../../../test/sign-in/visitor.ts";
import type { Send } from "../../../test/support/clients.ts";
import { createWorld } from "../../../test/support/world.ts";

let idp: IdentityProvider;
let send: Send;
let root: Visitor;
let domain: string;
let company: { uuid: string; warnings?: string[] };

beforeAll(async () => {
  idp = await startProvider("http://localhost/login/callback");
  send = await replica({ superAdmin: await superAdminAccount() });
  root = await superAdminOf(send);
});
afterAll(() => idp.stop());

beforeEach(async () => {
  idp.alterIdToken = (token) => token;
  domain = `${randomUUID()}.test`;
  company = await root.post("/admin/companies", { name: "Payments", emailDomains: [domain], ...idp.settings });
});

const unchanged = (_url: URL) => {};

/** A whole sign-in, during which a test may alter the address on the way there or back. */
async function signIn(account, { browser = visitor(send), to = company, there = unchanged, back = unchanged } = {}) {
  const url = new URL((await browser.post("/auth/oidc/start", { companyUuid: to.uuid })).url);
  there(url);
  const callback = await idp.authorize(url.href, account);
  back(callback);
  await browser.post("/auth/oidc/callback", { query: callback.search });
  return browser.get("/auth/me");
}

const membersOf = async ({ uuid }) => (await root.get(`/admin/companies/${uuid}`)).members;

async function worldWithSso() {
  const world = await createWorld();
  const { uuid } = await world.db.selectFrom("companies").select("uuid").executeTakeFirstOrThrow();
  return { ...world, to: await root.patch(`/admin/companies/${uuid}`, { emailDomains: [domain], ...idp.settings }) };
}

test("a verified email of the company's domain joins, and is then known by subject, in that company alone", async () => {
  const email = newEmail(domain);
  idp.claims.set("subject", { email: email.toUpperCase() });
  const first = await signIn("subject");
  expect(first).toMatchObject({ email, name: "Engineer", workspaceName: "Payments", isAdmin: false });

  const other = await root.post("/admin/companies", { name: "Search", emailDomains: [domain], ...idp.settings });
  expect((await signIn("subject", { to: other })).uuid).not.toBe(first.uuid);
  idp.claims.set("subject", { email: "moved@elsewhere.test" });
  expect((await signIn("subject")).uuid).toBe(first.uuid);
});

test("a wrong state, nonce, issuer, audience, signature or verifier is refused, and nobody joins", async () => {
  const set = (name, value) => (url) => url.searchParams.set(name, value);
  const cases = [
    [/"state"/, { back: set("state", "another") }],
    [/"nonce"/, { there: set("nonce", "another") }],
    [/"iss"/, { back: set("iss", "http://127.0.0.1:1") }],
    [/"iss"/, { token: (token) => withClaims(token, { iss: "http://127.0.0.1:1" }) }],
    [/"aud"/, { token: (token) => withClaims(token, { aud: "another" }) }],
    [/"exp"/, { token: (token) => withClaims(token, { exp: 1 }) }],
    [/signature/, { token: (token) => withClaims(token, { name: "Another" }, { signed: false }) }],
    [/grant request is invalid/, { there: set("code_challenge", "a".repeat(43)) }],
    [/answered access_denied/, { back: set("error", "access_denied") }],
  ];
  for (const [reason, { token = (same) => same, ...changes }] of cases) {
    idp.alterIdToken = token;
    const attempt = signIn(newEmail(domain), changes);
    await expect(attempt, String(reason)).rejects.toMatchObject({
      status: 401,
      message: expect.stringMatching(reason),
    });
  }
  expect(await membersOf(company)).toEqual([]);
});

test("a provider's answer is good once, in the browser that asked, on any replica", async () => {
  const started = await send("/api/auth/oidc/start", {
    method: "POST",
    body: JSON.stringify({ companyUuid: company.uuid, redirect_uri: "http://elsewhere.test/" }),
    headers: { "x-forwarded-host": "elsewhere.test" },
  });
  const [cookie, ...attributes] = started.headers.getSetCookie()[0].split("; ");
  expect(attributes).toEqual(expect.arrayContaining(["HttpOnly", "SameSite=Lax"]));
  const callback = await idp.authorize((await started.json()).data.url, newEmail(domain));
  expect(callback.origin + callback.pathname).toBe("http://localhost/login/callback");

  const another = await replica();
  const finish = (cookie) => visitor(another, cookie).post("/auth/oidc/callback", { query: callback.search });
  await expect(finish(undefined)).rejects.toThrow("another browser");
  await finish(cookie);
  await expect(finish(cookie)).rejects.toMatchObject({ status: 401 });
});

test("an email that is unverified, missing or of another domain does not join", async () => {
  const cases = [
    ["not verified", { email_verified: false }],
    ["not verified", { email_verified: "false" }],
    ["not verified", { email_verified: undefined }],
    ["not verified", { email: undefined }],
    ["not in a domain", { email: `a@sub.${domain}` }],
    ["not in a domain", { email: `a@${domain}.example.test` }],
  ];
  for (const [reason, claims] of cases) {
    const account = newEmail(domain);
    idp.claims.set(account, claims);
    await expect(signIn(account), JSON.stringify(claims)).rejects.toThrow(reason);
  }
  expect(await membersOf(company)).toEqual([]);
});

test("an email never opens an existing account, but its signed-in owner can connect the two", async () => {
  const { lead, person, to } = await worldWithSso();
  const from = ({ cookie }) => ({ to, browser: visitor(send, cookie) });
  await expect(signIn(lead.email, { to })).rejects.toThrow("already has an account");
  const [colleague, joined] = [await person(), await signIn(newEmail(domain), { to })];
  for (const email of [lead.email, joined.email, newEmail(domain)])
    await expect(signIn(email, from(colleague))).rejects.toThrow(
      `as ${colleague.email}, but at the provider as ${email}`,
    );
  expect(await membersOf(to)).toHaveLength(3);

  expect((await signIn(lead.email, from(lead))).uuid).toBe(lead.uuid);
  expect((await signIn(lead.email, { to })).uuid).toBe(lead.uuid);
  idp.claims.set("successor", { email: lead.email });
  await expect(signIn("successor", { to })).rejects.toThrow("already has an account");
});

test("a disabled member stays out, and nobody gets in once single sign-on is off", async () => {
  const { lead, to } = await worldWithSso();
  const email = newEmail(domain);
  await lead.api.disableMember({ userUuid: (await signIn(email, { to })).uuid });
  await expect(signIn(email, { to })).rejects.toThrow("is disabled");

  await root.patch(`/admin/companies/${to.uuid}`, { oidcEnabled: false });
  await expect(signIn(newEmail(domain), { to })).rejects.toThrow("has no single sign-on");
});

test("an invited admin becomes one at their first single sign-on, which uses the link up", async () => {
  const email = newEmail(domain);
  const { token } = await root.post(`/admin/companies/${company.uuid}/invitations`, { email });
  expect((await signIn(email)).isAdmin).toBe(true);
  await expect(visitor(send).post("/auth/invitation", { token })).rejects.toMatchObject({ status: 404 });
});

test("the picker offers the companies with single sign-on that list the domain or have the user", async () => {
  const { lead, to } = await worldWithSso();
  await root.post("/admin/companies", { name: "Passwords", emailDomains: [domain] });
  const find = async (email) => (await visitor(send).post("/auth/workspaces", { email })).workspaces;
  const row = ({ uuid, name }) => ({ uuid, name, issuerHost: new URL(idp.issuer).host });

  expect(await find(` Someone@${domain.toUpperCase()}`)).toEqual([row(company), row(to)]);
  expect(await find(lead.email)).toEqual([row(to)]);
  expect(await find(newEmail())).toEqual([]);
});

test("an issuer that names another in its configuration draws a warning, and signs nobody in", async () => {
  expect(company.warnings).toBeUndefined();
  const oidcIssuer = idp.issuer.replace("127.0.0.1", "localhost");
  const { warnings } = await root.patch(`/admin/companies/${company.uuid}`, { oidcIssuer });
  expect(warnings).toEqual([expect.stringContaining("issuer does not match")]);
  await expect(signIn(newEmail(domain))).rejects.toThrow("issuer does not match");
});
