import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { projectRoute } from "../shell/routes.ts";

interface TasksSearch {
  /** The board, when left out. */
  view?: "list" | "graph";
  proposal?: string;
  /** The tasks have boxes to tick. */
  select?: true;
}

const tasksRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "tasks",
  validateSearch: ({ view, proposal, select }: Record<string, unknown>): TasksSearch => ({
    view: view === "list" || view === "graph" ? view : undefined,
    proposal: typeof proposal === "string" && proposal !== "" ? proposal : undefined,
    select: select === true || undefined,
  }),
  component: lazyRouteComponent(() => import("./tasks-screen.tsx"), "TasksScreen"),
});

const taskRoute = createRoute({ getParentRoute: () => tasksRoute, path: "$taskUuid" });

export const taskRoutes = [tasksRoute.addChildren([taskRoute])] as const;
