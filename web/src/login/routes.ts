import { createRoute, lazyRouteComponent, redirect } from "@tanstack/react-router";
import { send } from "../api/client.ts";
import { rootRoute } from "../shell/routes.ts";

/** Only a page of this app may follow the sign-in. */
function ownPath(next: unknown): string | undefined {
  if (typeof next !== "string" || !URL.canParse(next, location.origin)) return undefined;
  const { origin, pathname, search } = new URL(next, location.origin);
  return origin === location.origin && !/^\/(\/|login|$)/.test(pathname) ? pathname + search : undefined;
}

export const loginRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: "login",
  validateSearch: ({ next }: Record<string, unknown>): { next?: string } => ({ next: ownPath(next) }),
  async beforeLoad({ search }) {
    const me = await send("GET", "/auth/me").catch(() => undefined);
    if (me) throw redirect({ href: search.next ?? "/", replace: true });
  },
  component: lazyRouteComponent(() => import("./login-screen.tsx"), "LoginScreen"),
});
