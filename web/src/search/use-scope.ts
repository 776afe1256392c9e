import { useParams } from "@tanstack/react-router";
import { useState } from "react";
import { useRead } from "../api/hooks.ts";

export interface Scope {
  scope: "project" | "group" | "global";
  scopeUuid?: string;
  name?: string;
}

export interface Scopes {
  current: Scope;
  /** From the narrowest to the widest. */
  choices: Scope[];
  choose(scope: Scope["scope"]): void;
}

const GLOBAL: Scope = { scope: "global" };

/** Starts at the page's project, else its group, else everywhere. */
export function useScope(): Scopes {
  const params = useParams({ strict: false });
  const { projectUuid } = params;
  const project = useRead("getProject", projectUuid ? { projectUuid } : null);
  const groupUuid = params.groupUuid ?? project.data?.groupUuid;
  const group = useRead("getProjectGroup", groupUuid ? { groupUuid } : null);
  const [chosen, choose] = useState<Scope["scope"]>();

  const choices = [GLOBAL];
  if (groupUuid && !group.isError) choices.unshift({ scope: "group", scopeUuid: groupUuid, name: group.data?.name });
  if (projectUuid && !project.isError)
    choices.unshift({ scope: "project", scopeUuid: projectUuid, name: project.data?.name });
  return { current: choices.find(({ scope }) => scope === chosen) ?? choices[0] ?? GLOBAL, choices, choose };
}
