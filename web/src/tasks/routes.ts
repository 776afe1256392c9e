import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute } from "../shell/routes.ts";

const tasksRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "tasks",
  component: lazyRouteComponent(() => import("./tasks-screen.tsx"), "TasksScreen"),
});

const taskRoute = createRoute({ getParentRoute: () => tasksRoute, path: "$taskUuid" });

export const taskRoutes = [tasksRoute.addChildren([taskRoute])] as const;
