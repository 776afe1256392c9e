import { useMemo } from "react";
import { useMe } from "../api/hooks.ts";
import { usePreference } from "../ui/stored-state.ts";
import { essenceOf, hashOf } from "./fingerprint.ts";
import type { Reviewed } from "./pending.ts";
import type { DiffFile } from "./read-diff.ts";

const MARKS_KEPT = 5000;
const NONE: string[] = [];

/** Names one change to one file, so a mark lapses when that changes. What cannot be compared lapses with each version. */
export function markOf(file: DiffFile, { uuid, version }: Reviewed): string {
  return hashOf(uuid + (essenceOf(file) ?? version + JSON.stringify(file)));
}

/** The person's newest marks. They are hashes, so a shared browser keeps no file's name. */
export function useViewed(): [marks: Set<string>, setViewed: (mark: string, isViewed: boolean) => void] {
  const [marks, setMarks] = usePreference(`diff.viewed.${useMe().uuid}`, NONE);
  function setViewed(mark: string, isViewed: boolean): void {
    const others = marks.filter((other) => other !== mark);
    setMarks(isViewed ? [...others, mark].slice(-MARKS_KEPT) : others);
  }
  return [useMemo(() => new Set(marks), [marks]), setViewed];
}
