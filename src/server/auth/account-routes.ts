import { Hono } from "hono";
import { readArguments } from "../../core/arguments.ts";
import { routeOf } from "../../core/operation.ts";
import { readJsonBody } from "../http/body.ts";
import type { AppOptions, Env } from "../http/exchange.ts";
import { requireOwnOrigin } from "../http/guards.ts";
import { envelope } from "../http/rest.ts";
import type { AccountRoute } from "./account-route.ts";
import { ADMIN_ROUTES } from "./admin-routes.ts";
import { personOf, requireSuperAdmin } from "./callers.ts";
import { SETUP_ROUTES } from "./setup-routes.ts";
import { SIGN_IN_ROUTES } from "./sign-in-routes.ts";

export type AccountRoutes = typeof SIGN_IN_ROUTES & typeof SETUP_ROUTES & typeof ADMIN_ROUTES;

export const ACCOUNT_ROUTES: [string, AccountRoute][] = Object.entries({
  ...SIGN_IN_ROUTES,
  ...SETUP_ROUTES,
  ...ADMIN_ROUTES,
});

export function accountRoutes(options: AppOptions): Hono<Env> {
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
      return c.json(envelope(route, { result: await route.run(c, options, input), warnings: [] }));
    });
  }
  return routes;
}
