import { createRoute, lazyRouteComponent, redirect } from "@tanstack/react-router";
import { hasCode, send } from "../api/client.ts";
import { rootRoute } from "../shell/routes.ts";
import { ownPath } from "./own-path.ts";

const getParentRoute = (): typeof rootRoute => rootRoute;

const nextPage = ({ next }: Record<string, unknown>): { next?: string } => ({ next: ownPath(next) });

export const loginRoutes = [
  createRoute({
    getParentRoute,
    path: "login",
    validateSearch: nextPage,
    async beforeLoad({ search }): Promise<{ successor?: string }> {
      try {
        await send("GET", "/auth/me");
      } catch (error) {
        return { successor: hasCode(error, "ANOTHER_PERSON") ? String(error.details.name) : undefined };
      }
      throw redirect({ href: search.next ?? "/", replace: true });
    },
    component: lazyRouteComponent(() => import("./login-screen.tsx"), "LoginScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "login/pick-workspace",
    validateSearch: ({ next, email }: Record<string, unknown>): { next?: string; email?: string } => ({
      next: ownPath(next),
      email: typeof email === "string" ? email : undefined,
    }),
    component: lazyRouteComponent(() => import("./picker-screen.tsx"), "PickerScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "login/replace-password",
    validateSearch: nextPage,
    component: lazyRouteComponent(() => import("./replace-password-screen.tsx"), "ReplacePasswordScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "login/callback",
    component: lazyRouteComponent(() => import("./callback-screen.tsx"), "CallbackScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "login/invitation",
    component: lazyRouteComponent(() => import("./invitation-screen.tsx"), "InvitationScreen"),
  }),
  createRoute({
    getParentRoute,
    path: "login/admin",
    component: lazyRouteComponent(() => import("./admin-login-screen.tsx"), "AdminLoginScreen"),
  }),
] as const;
