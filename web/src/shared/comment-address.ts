import { useLocation } from "@tanstack/react-router";
import type { TargetType } from "../../../src/contract/vocabulary.ts";
import { entityPath } from "./links.tsx";

const FRAGMENT = /^comment-([0-9a-f-]{36})$/;

/** What opens the part of a record's page that has its comments. A task's panel goes by the fragment. */
const QUERIES: Record<TargetType, string> = {
  idea: "?tab=activity",
  proposal: "?discussion=true",
  task: "",
  document: "",
};

/** The address of a record, or of a comment on it if one is given. */
export function commentHref(type: TargetType, uuid: string, projectUuid: string, commentUuid?: string | null): string {
  return entityPath(type, uuid, projectUuid) + (commentUuid ? `${QUERIES[type]}#comment-${commentUuid}` : "");
}

/** The uuid of the comment that the address names. */
export function useLinkedComment(): string | undefined {
  return useLocation({ select: ({ hash }) => FRAGMENT.exec(hash)?.[1] });
}
