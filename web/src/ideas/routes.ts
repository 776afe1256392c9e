import { createRoute, lazyRouteComponent, redirect } from "@tanstack/react-router";
import { projectRoute } from "../shell/routes.ts";

const dashboardRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "dashboard",
  component: lazyRouteComponent(() => import("./dashboard-screen.tsx"), "DashboardScreen"),
});

const ideaRoute = createRoute({ getParentRoute: () => dashboardRoute, path: "$ideaUuid" });

const ideasAlias = createRoute({
  getParentRoute: () => projectRoute,
  path: "ideas/{-$ideaUuid}",
  beforeLoad({ params: { projectUuid, ideaUuid } }) {
    if (!ideaUuid) throw redirect({ to: "/projects/$projectUuid/dashboard", params: { projectUuid }, replace: true });
    throw redirect({
      to: "/projects/$projectUuid/dashboard/$ideaUuid",
      params: { projectUuid, ideaUuid },
      replace: true,
    });
  },
});

export const ideaRoutes = [dashboardRoute.addChildren([ideaRoute]), ideasAlias] as const;
