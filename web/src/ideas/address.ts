import { useNavigate, useSearch } from "@tanstack/react-router";
import type { InboxKind } from "../../../src/contract/vocabulary.ts";
import type { BadgeHint } from "./idea.ts";

export const IDEA_TABS = ["overview", "elaboration", "proposal", "tasks", "activity"] as const;
export type IdeaTab = (typeof IDEA_TABS)[number];

export interface DashboardSearch {
  view?: "stats";
  tab?: IdeaTab;
  /** The task or the document that is open beside the idea. */
  task?: string;
  document?: string;
}

/** Where the decision is made, for an idea that waits for one. */
export const DECIDING_TAB: Partial<Record<BadgeHint | InboxKind, IdeaTab>> = {
  answer_questions: "elaboration",
  review_proposal: "proposal",
  verify_work: "tasks",
};

interface Address extends DashboardSearch {
  show(change: Pick<DashboardSearch, "view" | "tab">): void;
  /** With neither a task nor a document, it closes the second panel. */
  openBeside(record: Pick<DashboardSearch, "task" | "document">): void;
}

export function useAddress(): Address {
  const navigate = useNavigate();
  const search = useSearch({ from: "/app/projects/$projectUuid/dashboard" });
  return {
    ...search,
    show: (change) => navigate({ to: ".", search: { ...search, ...change }, replace: true }),
    openBeside: ({ task, document }) => navigate({ to: ".", search: { ...search, task, document } }),
  };
}
