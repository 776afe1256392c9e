import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { rootRoute } from "../shell/routes.ts";

const frameRoute = createRoute({
  getParentRoute: () => rootRoute,
  path: "admin",
  component: lazyRouteComponent(() => import("./frame.tsx"), "AdminFrame"),
});

const getParentRoute = (): typeof frameRoute => frameRoute;
const CompaniesScreen = lazyRouteComponent(() => import("./companies-screen.tsx"), "CompaniesScreen");

const screens = [
  createRoute({ getParentRoute, path: "/", component: CompaniesScreen }),
  createRoute({ getParentRoute, path: "companies", component: CompaniesScreen }),
  createRoute({
    getParentRoute,
    path: "companies/$companyUuid",
    component: lazyRouteComponent(() => import("./company-screen.tsx"), "CompanyScreen"),
  }),
] as const;

export const adminRoute = frameRoute.addChildren(screens);
