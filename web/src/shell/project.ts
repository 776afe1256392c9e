import { useParams } from "@tanstack/react-router";

/** For screens under /projects/:uuid. */
export function useProjectUuid(): string {
  return useParams({ from: "/app/projects/$projectUuid" }).projectUuid;
}
