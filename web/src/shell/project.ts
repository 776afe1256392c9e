import { useParams } from "@tanstack/react-router";
import { Activity, ClipboardList, FileText, Lightbulb, SlidersHorizontal, SquareKanban } from "lucide-react";

export const PROJECT_PAGES = [
  ["dashboard", Lightbulb],
  ["documents", FileText],
  ["proposals", ClipboardList],
  ["tasks", SquareKanban],
  ["activity", Activity],
  ["settings", SlidersHorizontal],
] as const;

/** For screens under /projects/:uuid. */
export function useProjectUuid(): string {
  return useParams({ from: "/app/projects/$projectUuid" }).projectUuid;
}
