import { JOB_KEY_PREFIX } from "../../contract/delivery.ts";
import type { Caller } from "../../core/caller.ts";
import { ChorusError, FOR_PROGRAMS, refusal } from "../../core/errors.ts";
import { asUuid } from "../../core/fields.ts";
import { projectsNamed } from "../../core/record-keys.ts";
import type { Scope } from "../../core/transaction.ts";
import { confineTo } from "../../db/tenant.ts";
import { callerForKey, callerForSignIn } from "../../features/accounts/credentials.ts";
import { isSuperAdminSignIn } from "../../features/accounts/super-admin.ts";
import { callerForJobKey } from "../../features/dispatch/delivery/job-keys.ts";
import { projectsOfGroup } from "../../features/projects/lookup.ts";
import { storeOf } from "../../features/subscribers.ts";
import type { AppOptions, Request } from "../http/exchange.ts";
import { requireOwnOrigin } from "../http/guards.ts";
import { adminCookie, sessionCookie } from "./cookies.ts";

// Whom a request comes from.

/**
 * A browser's tabs share one cookie, so a page names the person whom it shows. A script need not: `shown` is then
 * undefined.
 */
export function requireShownPerson({ uuid, name }: Caller, shown: string | undefined): void {
  if (!shown || shown.toLowerCase() === uuid) return;
  throw refusal(
    "another_person",
    { id: "another_person", name },
    `${name} is now signed in to this browser, and this page shows someone else, so nothing was done. Sign in again, or reload the page.`,
    { name },
  );
}

export async function signedInPerson(c: Request, { database }: AppOptions): Promise<Caller | undefined> {
  const session = sessionCookie.read(c);
  const person = session ? await callerForSignIn(database.db, session) : undefined;
  if (person) requireShownPerson(person, c.req.header("x-chorus-person"));
  return person;
}

export async function personOf(c: Request, options: AppOptions): Promise<Caller> {
  const person = await signedInPerson(c, options);
  if (person) return person;
  throw new ChorusError(
    "UNAUTHORIZED",
    { id: "signed_out" },
    'You are not signed in. Sign in, or send "Authorization: Bearer cho_...".',
  );
}

export async function requireSuperAdmin(c: Request, { database, superAdmin }: AppOptions): Promise<void> {
  const token = adminCookie.read(c);
  if (superAdmin && token && (await isSuperAdminSignIn(database.db, superAdmin, token))) return;
  throw new ChorusError(
    "UNAUTHORIZED",
    { id: "signed_out" },
    "Only the super admin can do this. Sign in at /login/admin.",
  );
}

export async function agentOf(c: Request, { database }: AppOptions): Promise<Caller> {
  const key = /^Bearer\s+(\S+)\s*$/i.exec(c.req.header("authorization") ?? "")?.[1];
  // An agent's key may begin like a job's by chance.
  const job = key?.startsWith(JOB_KEY_PREFIX) && (await callerForJobKey(database.db, key));
  if (job) return job;
  const caller = key && (await callerForKey(database.db, key));
  const turn = c.req.header("x-chorus-turn");
  if (caller) return { ...caller, turnUuid: turn ? asUuid(turn) : undefined };
  const problem = key ? "This API key is unknown, expired or revoked." : "No API key was sent.";
  throw new ChorusError(
    "UNAUTHORIZED",
    FOR_PROGRAMS,
    `${problem} Send "Authorization: Bearer cho_..." with a key from Settings in the web app.`,
  );
}

/** An agent by its key or, when none is sent, a person by their cookie. */
export async function callerOf(c: Request, options: AppOptions): Promise<Caller> {
  if (c.req.header("authorization")?.toLowerCase().startsWith("bearer")) return agentOf(c, options);
  const caller = await personOf(c, options);
  if (c.req.method !== "GET") requireOwnOrigin(c, options.publicUrl);
  return caller;
}

/** What an operation runs against: the caller, and the projects that the request's filter headers name. */
export async function scopeOf(c: Request, { database, settings }: AppOptions, caller: Caller): Promise<Scope> {
  const group = c.req.header("x-chorus-project-group")?.trim();
  const projects = c.req.header("x-chorus-project")?.trim() ?? "";
  const scope = { ...storeOf(database), caller, settings };
  if (!group && !projects) return scope;
  const db = confineTo(caller.companyUuid, database.db);
  const projectFilter = await (group ? projectsOfGroup(db, asUuid(group)) : projectsNamed(db, projects.split(",")));
  return { ...scope, projectFilter };
}
