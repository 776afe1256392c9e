import { createRoute, lazyRouteComponent, redirect } from "@tanstack/react-router";
import { projectRoute } from "../shell/routes.ts";
import { type DashboardSearch, IDEA_TABS } from "./address.ts";

const dashboardRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "dashboard",
  validateSearch: ({ view, tab, task, document }): DashboardSearch => ({
    view: view === "stats" ? view : undefined,
    tab: IDEA_TABS.find((known) => known === tab),
    task: typeof task === "string" ? task : undefined,
    document: typeof document === "string" ? document : undefined,
  }),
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
