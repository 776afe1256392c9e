import { createRouter } from "@tanstack/react-router";
import { activityRoutes } from "./activity/routes.ts";
import { adminRoute } from "./admin/routes.ts";
import { whenSignedOut } from "./api/client.ts";
import { noteOwnerAway, pageOwner } from "./api/owner.ts";
import { documentRoutes } from "./documents/routes.ts";
import { ideaRoutes } from "./ideas/routes.ts";
import { inboxRoutes } from "./inbox/routes.ts";
import { loginRoutes } from "./login/routes.ts";
import { approvalRoute, onboardingRoute } from "./onboarding/routes.ts";
import { projectListRoutes, projectSettingsRoute } from "./projects/routes.ts";
import { proposalRoutes } from "./proposals/routes.ts";
import { settingsRoute } from "./settings/routes.ts";
import { CrashScreen, NotFoundScreen } from "./shell/fallbacks.tsx";
import { appRoute, homeRoute, projectHomeRoute, projectRoute, rootRoute, shortAddressRoute } from "./shell/routes.ts";
import { taskRoutes } from "./tasks/routes.ts";
import { Loading } from "./ui/states.tsx";
import { toast } from "./ui/toast.tsx";

const routeTree = rootRoute.addChildren([
  ...loginRoutes,
  adminRoute,
  appRoute.addChildren([
    homeRoute,
    shortAddressRoute,
    ...inboxRoutes,
    ...projectListRoutes,
    settingsRoute,
    onboardingRoute,
    approvalRoute,
    projectRoute.addChildren([
      projectHomeRoute,
      ...ideaRoutes,
      ...proposalRoutes,
      ...documentRoutes,
      ...taskRoutes,
      ...activityRoutes,
      projectSettingsRoute,
    ]),
  ]),
]);

export const router = createRouter({
  routeTree,
  defaultPreload: "intent",
  defaultPendingComponent: Loading,
  defaultPendingMinMs: 0,
  defaultErrorComponent: CrashScreen,
  defaultNotFoundComponent: NotFoundScreen,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}

whenSignedOut(() => {
  const { pathname, href } = router.latestLocation;
  if (pathname.startsWith("/login")) return;
  noteOwnerAway();
  // A toast may quote that person's notifications.
  if (pageOwner()) toast.dismiss();
  router.navigate({ to: "/login", search: { next: href }, replace: true, ignoreBlocker: true });
});
