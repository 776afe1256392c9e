import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute } from "../shell/routes.ts";

export const activityRoutes = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "activity",
    component: lazyRouteComponent(() => import("./activity-screen.tsx"), "ActivityScreen"),
  }),
] as const;
