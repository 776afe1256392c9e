import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute } from "../shell/routes.ts";

export const documentRoutes = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "documents",
    component: lazyRouteComponent(() => import("./documents-screen.tsx"), "DocumentsScreen"),
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "documents/$documentUuid",
    component: lazyRouteComponent(() => import("./document-screen.tsx"), "DocumentScreen"),
  }),
] as const;
