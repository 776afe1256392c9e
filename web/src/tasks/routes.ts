import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute } from "../shell/routes.ts";

interface TasksSearch {
  /** The board, when left out. */
  view?: "list" | "graph";
  proposal?: string;
}

const tasksRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "tasks",
  validateSearch: ({ view, proposal }: Record<string, unknown>): TasksSearch => ({
    view: view === "list" || view === "graph" ? view : undefined,
    proposal: typeof proposal === "string" && proposal !== "" ? proposal : undefined,
  }),
  component: lazyRouteComponent(() => import("./tasks-screen.tsx"), "TasksScreen"),
});

const taskRoute = createRoute({ getParentRoute: () => tasksRoute, path: "$taskUuid" });

export const taskRoutes = [tasksRoute.addChildren([taskRoute])] as const;
