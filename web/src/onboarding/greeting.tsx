import { Navigate, useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect } from "react";
import { useAll, useMe } from "../api/hooks.ts";
import { Loading } from "../ui/states.tsx";
import { usePreference } from "../ui/stored-state.ts";

export function useSetupSkipped(): ReturnType<typeof usePreference<boolean>> {
  return usePreference(`onboarding.skipped.${useMe().uuid}`, false);
}

/** The bare address leads a person with no agent to the setup guide. No other address does, so links stay good. */
export function Greeting(): ReactNode {
  const me = useMe();
  const [hasSkipped] = useSetupSkipped();
  const { data: agents, isLoading } = useAll("listAgents", hasSkipped ? null : {});
  const router = useRouter();
  useEffect(() => void router.preloadRoute({ to: "/inbox" }), [router]);
  if (isLoading) return <Loading />;
  const isNew = !hasSkipped && agents?.every(({ owner }) => owner?.uuid !== me.uuid);
  return <Navigate to={isNew ? "/onboarding" : "/inbox"} replace />;
}
