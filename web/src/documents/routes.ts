import { createRoute, lazyRouteComponent } from "@tanstack/react-router";
import { DOCUMENT_TYPES, type DocumentType } from "../../../src/contract/vocabulary.ts";
import { projectRoute } from "../shell/routes.ts";

function asVersion(value: unknown): number | undefined {
  return Number.isInteger(value) && Number(value) > 0 ? Number(value) : undefined;
}

export const documentRoutes = [
  createRoute({
    getParentRoute: () => projectRoute,
    path: "documents",
    validateSearch: ({ type }: Record<string, unknown>): { type?: DocumentType } => ({
      type: DOCUMENT_TYPES.find((known) => known === type),
    }),
    component: lazyRouteComponent(() => import("./documents-screen.tsx"), "DocumentsScreen"),
  }),
  createRoute({
    getParentRoute: () => projectRoute,
    path: "documents/$documentUuid",
    validateSearch: ({ from, to }: Record<string, unknown>): { from?: number; to?: number } => ({
      from: asVersion(from),
      to: asVersion(to),
    }),
    component: lazyRouteComponent(() => import("./document-screen.tsx"), "DocumentScreen"),
  }),
] as const;
