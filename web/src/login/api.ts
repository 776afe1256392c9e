import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { send } from "../api/client.ts";
import type { Answer, Question, RouteName } from "../api/types.ts";

const POSTS = {
  signIn: "/auth/default-login",
  changePassword: "/auth/password",
  replaceBuiltInPassword: "/auth/password/replace",
  readInvitation: "/auth/invitation",
  acceptInvitation: "/auth/invitation/accept",
  findWorkspaces: "/auth/workspaces",
  startSso: "/auth/oidc/start",
  finishSso: "/auth/oidc/callback",
  describeSetup: "/auth/setup/request",
  decideSetup: "/auth/setup/decision",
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
