import type { LineComment } from "../../../src/contract/line-comments.ts";
import { changeDraft, readDraft, useDraft } from "../ui/stored-state.ts";

/** Line comments that wait for the person's decision. They belong to a task or a branch, and so outlast a round. */

export interface PendingComment extends LineComment {
  id: string;
  writtenOn: string;
}

/** What is being judged. `version` is as a worker is told it: "round 2". */
export interface Reviewed {
  uuid: string;
  version: string;
}

const NONE: PendingComment[] = [];

const draftOf = (uuid: string): string => `lineComments.${uuid}`;

export function roundOf(taskUuid: string, round: number): Reviewed {
  return { uuid: taskUuid, version: `round ${round}` };
}

export function commitOf(uuid: string, commit: string): Reviewed {
  return { uuid, version: `commit ${commit.slice(0, 10)}` };
}

export function usePending(uuid: string): PendingComment[] {
  return useDraft(draftOf(uuid), NONE)[0];
}

export function readPending(uuid: string): PendingComment[] {
  return readDraft(draftOf(uuid), NONE);
}

export function changePending(uuid: string, change: (comments: PendingComment[]) => PendingComment[]): void {
  changeDraft(draftOf(uuid), NONE, change);
}

export function hasText({ text }: LineComment): boolean {
  return text.trim() !== "";
}

export interface Outgoing {
  lineComments: LineComment[];
  /** Forgets these comments, and leaves what was written meanwhile. */
  onSent(): void;
}

/** The comments as they are now. */
export function outgoing({ uuid, version }: Reviewed): Outgoing {
  const comments = readPending(uuid);
  const isSent = (one: PendingComment): boolean => comments.some(({ id, text }) => id === one.id && text === one.text);
  return {
    lineComments: comments
      .filter(hasText)
      .map(({ id, writtenOn, ...comment }) => (writtenOn === version ? comment : { ...comment, writtenOn })),
    onSent: () => changePending(uuid, (now) => now.filter((one) => !isSent(one))),
  };
}
