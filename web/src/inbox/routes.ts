import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { followKeyInInbox } from "../shell/keyed-address.ts";
import { appRoute } from "../shell/routes.ts";

const inboxRoute = createRoute({
  getParentRoute: () => appRoute,
  path: "inbox",
  component: lazyRouteComponent(() => import("./inbox-screen.tsx"), "InboxScreen"),
});

const reportRoute = createRoute({ getParentRoute: () => inboxRoute, path: "report" });
const itemRoute = createRoute({
  getParentRoute: () => inboxRoute,
  path: "$itemKey",
  beforeLoad: ({ params, location }) => followKeyInInbox(params.itemKey, location),
});

export const inboxRoutes = [inboxRoute.addChildren([reportRoute, itemRoute])] as const;
