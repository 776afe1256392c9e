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
    validateSearch: ({ idea }): { idea?: string } => ({ idea: typeof idea === "string" ? idea : undefined }),
    component: lazyRouteComponent(() => import("./new-proposal-screen.tsx"), "NewProposalScreen"),
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "proposals/$proposalUuid",
    validateSearch: ({ discussion }): { discussion?: true } => ({ discussion: discussion === true || undefined }),
    component: lazyRouteComponent(() => import("./proposal-screen.tsx"), "ProposalScreen"),
  }),
] as const;
