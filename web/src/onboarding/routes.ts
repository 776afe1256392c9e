import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { APPROVAL_PAGE } from "../../../src/contract/setup.ts";
import { appRoute } from "../shell/routes.ts";
import { type OnboardingSearch, STEPS } from "./steps.ts";

export const onboardingRoute = createRoute({
  getParentRoute: () => appRoute,
  path: "onboarding",
  validateSearch: ({ step, agent, verifier }: Record<string, unknown>): OnboardingSearch => ({
    step: STEPS.find((known) => known === step),
    agent: typeof agent === "string" ? agent : undefined,
    verifier: typeof verifier === "string" ? verifier : undefined,
  }),
  component: lazyRouteComponent(() => import("./onboarding-screen.tsx"), "OnboardingScreen"),
});

export const approvalRoute = createRoute({
  getParentRoute: () => appRoute,
  path: APPROVAL_PAGE,
  component: lazyRouteComponent(() => import("./approval-screen.tsx"), "ApprovalScreen"),
});
