export const VIEWS = ["room", "agents"] as const;

/** The workspace lies over any page of a project, so its address is in the query. */
export interface WorkspaceSearch {
  workspace?: (typeof VIEWS)[number];
  desk?: string;
  conversation?: string;
}

export function workspaceSearch({ workspace, desk, conversation }: Record<string, unknown>): WorkspaceSearch {
  return {
    workspace: VIEWS.find((view) => view === workspace),
    desk: typeof desk === "string" ? desk : undefined,
    conversation: typeof conversation === "string" ? conversation : undefined,
  };
}
