import { createRootRoute, createRoute, redirect } from "@tanstack/react-router";
import { queryClient } from "../api/cache.ts";
import { call } from "../api/client.ts";
import { readOptions } from "../api/hooks.ts";
import { noteOwnerPresent, ownerIsAway } from "../api/owner.ts";
import { Greeting } from "../onboarding/greeting.tsx";
import { workspaceSearch } from "../workspace/address.ts";
import { followKeysInProject, followShortAddress } from "./keyed-address.ts";
import { ProjectFrame, Root, Shell } from "./shell.tsx";

export const rootRoute = createRootRoute({ component: Root });

/** The parent of every screen that needs a signed-in person. */
export const appRoute = createRoute({
  getParentRoute: () => rootRoute,
  id: "app",
  async beforeLoad() {
    // Or the Back button would show the cached pages and the drafts of someone who is signed out.
    if (ownerIsAway()) await call("getMe", {});
    noteOwnerPresent(await queryClient.ensureQueryData(readOptions("getMe", {})));
  },
  component: Shell,
});

export const homeRoute = createRoute({
  getParentRoute: () => appRoute,
  path: "/",
  component: Greeting,
});

export const shortAddressRoute = createRoute({
  getParentRoute: () => appRoute,
  path: "$recordKey",
  beforeLoad: ({ params, location }) => followShortAddress(params.recordKey, location),
});

export const projectRoute = createRoute({
  getParentRoute: () => appRoute,
  path: "projects/$projectUuid",
  validateSearch: workspaceSearch,
  beforeLoad: ({ location }) => followKeysInProject(location),
  component: ProjectFrame,
});

export const projectHomeRoute = createRoute({
  getParentRoute: () => projectRoute,
  path: "/",
  beforeLoad({ params }) {
    throw redirect({ to: "/projects/$projectUuid/dashboard", params, replace: true });
  },
});
