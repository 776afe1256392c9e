import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { appRoute, projectRoute } from "../shell/routes.ts";

export const projectListRoutes = [
  createRoute({
    getParentRoute: () => appRoute,
    path: "projects",
    component: lazyRouteComponent(() => import("./projects-screen.tsx"), "ProjectsScreen"),
  }),
  createRoute({
    getParentRoute: () => appRoute,
    path: "projects/new",
    // NEW may be a project's prefix.
    caseSensitive: true,
    validateSearch: ({ group }: Record<string, unknown>): { group?: string } => ({
      group: typeof group === "string" ? group : undefined,
    }),
    component: lazyRouteComponent(() => import("./new-project-screen.tsx"), "NewProjectScreen"),
  }),
  createRoute({
    getParentRoute: () => appRoute,
    path: "project-groups/$groupUuid",
    component: lazyRouteComponent(() => import("./group-screen.tsx"), "GroupScreen"),
  }),
] as const;

export const projectSettingsRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "settings",
  component: lazyRouteComponent(() => import("./project-settings-screen.tsx"), "ProjectSettingsScreen"),
});
