import { Hono } from "hono";
import { readArguments } from "../core/arguments.ts";
import type { Caller } from "../core/caller.ts";
import { ChorusError } from "../core/errors.ts";
import { asUuid } from "../core/fields.ts";
import { routeOf } from "../core/operation.ts";
import type { Page } from "../core/paging.ts";
import type { Scope } from "../core/transaction.ts";
import { confineTo } from "../db/tenant.ts";
import { callerForKey } from "../features/accounts/credentials.ts";
import { TooManyAttempts } from "../features/accounts/throttle.ts";
import { projectsOfGroup } from "../features/projects/lookup.ts";
import type { AccountRoute } from "./account-route.ts";
import { ADMIN_ROUTES, requireSuperAdmin } from "./admin-routes.ts";
import { readJsonBody } from "./body.ts";
import { requireOwnOrigin } from "./guards.ts";
import type { AppOptions, Env, Request } from "./http.ts";
import { personOf, SIGN_IN_ROUTES } from "./sign-in-routes.ts";

export type AccountRoutes = typeof SIGN_IN_ROUTES & typeof ADMIN_ROUTES;

export const ACCOUNT_ROUTES: [string, AccountRoute][] = Object.entries({ ...SIGN_IN_ROUTES, ...ADMIN_ROUTES });

export async function agentOf(c: Request, { database }: AppOptions): Promise<Caller> {
  const key = /^Bearer\s+(\S+)\s*$/i.exec(c.req.header("authorization") ?? "")?.[1];
  const caller = key && (await callerForKey(database.db, key));
  const turn = c.req.header("x-chorus-turn");
  if (caller) return { ...caller, turnUuid: turn ? asUuid(turn) : undefined };
  const problem = key ? "This API key is unknown, expired or revoked." : "No API key was sent.";
  throw new ChorusError(
    "UNAUTHORIZED",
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
export async function scopeOf(c: Request, { database: { db } }: AppOptions, caller: Caller): Promise<Scope> {
  const group = c.req.header("x-chorus-project-group")?.trim();
  if (group)
    return { db, caller, projectFilter: await projectsOfGroup(confineTo(caller.companyUuid, db), asUuid(group)) };
  const projects = c.req.header("x-chorus-project")?.trim();
  return { db, caller, projectFilter: projects ? projects.split(",").map(asUuid) : undefined };
}

export function signInRoutes(options: AppOptions): Hono<Env> {
  const routes = new Hono<Env>();
  for (const [, route] of ACCOUNT_ROUTES) {
    const { method, path } = routeOf(route);
    routes.on(method, path, async (c) => {
      if (method !== "GET") requireOwnOrigin(c, options.publicUrl);
      if (route.access === "super admin") await requireSuperAdmin(c, options);
      if (route.access === "people") await personOf(c, options);
      // A write takes nothing from the query string, which is no place for a password or a token.
      const given = method === "GET" ? c.req.query() : await readJsonBody(c);
      const input = readArguments(route.input, { ...given, ...c.req.param() }, () => {});
      const result = await route.run(c, options, input).catch((error: unknown) => {
        if (error instanceof TooManyAttempts) c.header("Retry-After", String(error.retryAfterSeconds));
        throw error;
      });
      if (!route.list) return c.json({ success: true, data: result });
      const { rows, ...meta } = result as Page<unknown>;
      return c.json({ success: true, data: rows, meta });
    });
  }
  return routes;
}
