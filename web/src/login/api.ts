import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { z } from "zod";
import type { AccountRoutes } from "../../../src/server/auth/account-routes.ts";
import { send } from "../api/client.ts";

/** The routes that are no operations: signing in, and the super admin's. */

export type RouteName = keyof AccountRoutes;
export type Question<Name extends RouteName> = z.input<AccountRoutes[Name]["input"]>;
export type Answer<Name extends RouteName> = Awaited<ReturnType<AccountRoutes[Name]["run"]>>;

const POSTS = {
  signIn: "/auth/default-login",
  changePassword: "/auth/password",
  replaceBuiltInPassword: "/auth/password/replace",
  readInvitation: "/auth/invitation",
  acceptInvitation: "/auth/invitation/accept",
  findWorkspaces: "/auth/workspaces",
  startSso: "/auth/oidc/start",
  finishSso: "/auth/oidc/callback",
  signInSuperAdmin: "/admin/login",
  signOutSuperAdmin: "/admin/logout",
} satisfies Partial<Record<RouteName, string>>;

export function post<Name extends keyof typeof POSTS>(name: Name, input: Question<Name>): Promise<Answer<Name>> {
  return send("POST", POSTS[name], input) as Promise<Answer<Name>>;
}

export function useSignInOptions(): UseQueryResult<Answer<"getSignInOptions">> {
  return useQuery({
    queryKey: ["getSignInOptions", {}],
    queryFn: () => send("GET", "/auth/options") as Promise<Answer<"getSignInOptions">>,
    staleTime: 0,
  });
}
