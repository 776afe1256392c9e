import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute } from "../shell/routes.ts";

export const proposalRoutes = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "proposals",
    component: lazyRouteComponent(() => import("./proposals-screen.tsx"), "ProposalsScreen"),
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "proposals/new",
    component: lazyRouteComponent(() => import("./proposals-screen.tsx"), "ProposalsScreen"),
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "proposals/$proposalUuid",
    component: lazyRouteComponent(() => import("./proposals-screen.tsx"), "ProposalsScreen"),
  }),
] as const;
