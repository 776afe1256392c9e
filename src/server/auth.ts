import { Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { z } from "zod";
import { readArguments } from "../core/arguments.ts";
import type { Caller } from "../core/caller.ts";
import { ChorusError } from "../core/errors.ts";
import { asUuid, textUpTo } from "../core/fields.ts";
import type { Scope } from "../core/transaction.ts";
import { confineTo } from "../db/tenant.ts";
import { callerForKey, callerForSignIn, SIGN_IN_SECONDS, signIn, signOut } from "../features/accounts/credentials.ts";
import { projectsOfGroup } from "../features/projects/lookup.ts";
import { readJsonBody } from "./body.ts";
import { requireOwnOrigin } from "./guards.ts";
import type { AppOptions, Env, Request } from "./http.ts";

export const COOKIE = "chorus_session";

export const loginInput = z.object({ email: textUpTo(320), password: textUpTo(1024) });

export async function agentOf(c: Request, { database }: AppOptions): Promise<Caller> {
  const key = /^Bearer\s+(\S+)\s*$/i.exec(c.req.header("authorization") ?? "")?.[1];
  const caller = key && (await callerForKey(database.db, key));
  if (caller) return caller;
  const problem = key ? "This API key is unknown, expired or revoked." : "No API key was sent.";
  throw new ChorusError(
    "UNAUTHORIZED",
    `${problem} Send "Authorization: Bearer cho_..." with a key from Settings in the web app.`,
  );
}

/** An agent by its key or, when none is sent, a person by their cookie. */
export async function callerOf(c: Request, options: AppOptions): Promise<Caller> {
  if (c.req.header("authorization")?.toLowerCase().startsWith("bearer")) return agentOf(c, options);
  const token = getCookie(c, COOKIE);
  const caller = token && (await callerForSignIn(options.database.db, token));
  if (!caller)
    throw new ChorusError("UNAUTHORIZED", 'You are not signed in. Sign in, or send "Authorization: Bearer cho_...".');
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

/** These two come before there is a caller, so they are no operations. */
export function signInRoutes({ database: { db }, publicUrl }: AppOptions): Hono<Env> {
  const cookie = { path: "/", httpOnly: true, sameSite: "Lax", secure: publicUrl?.protocol === "https:" } as const;
  return new Hono<Env>()
    .post("/auth/default-login", async (c) => {
      requireOwnOrigin(c, publicUrl);
      const { email, password } = readArguments(loginInput, await readJsonBody(c), () => {});
      const token = await signIn(db, email, password);
      setCookie(c, COOKIE, token, { ...cookie, maxAge: SIGN_IN_SECONDS });
      const { type, uuid, name } = (await callerForSignIn(db, token)) ?? {};
      return c.json({ success: true, data: { type, uuid, name } });
    })
    .post("/auth/logout", async (c) => {
      requireOwnOrigin(c, publicUrl);
      const token = deleteCookie(c, COOKIE, cookie);
      if (token) await signOut(db, token);
      return c.json({ success: true, data: {} });
    });
}
