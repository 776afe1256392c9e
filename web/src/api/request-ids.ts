import { load, store } from "../ui/browser-storage.ts";
import { pageOwner } from "./owner.ts";

/**
 * A write that got no answer may have happened. Its id is kept, also through a reload, and the next write of that
 * kind to that record repeats it, so that the server answers with the first result and does nothing twice.
 */

/** Later, the same press more likely means a new wish, such as to resume a task that has stopped again. */
const KEPT_MS = 60 * 60 * 1000;

interface Unanswered {
  id: string;
  subject: string;
  sentAt: number;
}

const underWay = new Set<string>();
/** The page's latest write. A form that is closed and opened again while it is under way can send it once more. */
let latest: { id: string; content: string } | undefined;

function storageKey(): string {
  return `chorus.unanswered.${pageOwner()?.uuid}`;
}

function unanswered(): Unanswered[] {
  const all: Unanswered[] = JSON.parse(load("sessionStorage", storageKey()) ?? "[]");
  return all.filter(({ sentAt }) => sentAt > Date.now() - KEPT_MS);
}

/** `crypto.randomUUID` is missing over plain HTTP. */
export function newRequestId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

export interface RequestId {
  id: string;
  /** Call it once the request has ended. `isAnswered` says that the server has told whether it took effect. */
  end(isAnswered: boolean): void;
}

export function takeRequestId(operation: string, input: object): RequestId {
  const records = Object.entries(input).filter(([field, value]) => /uuid$/i.test(field) && value);
  const subject = [operation, ...records.map(([, uuid]) => uuid)].join(" ");
  const earlier = unanswered().find((one) => one.subject === subject && !underWay.has(one.id));
  const content = JSON.stringify([operation, input]);
  const twin = latest?.content === content && underWay.has(latest.id) ? latest : undefined;
  const id = (twin ?? earlier)?.id ?? newRequestId();
  latest = { id, content };
  const others = (): Unanswered[] => unanswered().filter((one) => one.id !== id);

  underWay.add(id);
  store("sessionStorage", storageKey(), JSON.stringify([...others(), { id, subject, sentAt: Date.now() }]));
  return {
    id,
    end(isAnswered) {
      underWay.delete(id);
      if (isAnswered) store("sessionStorage", storageKey(), JSON.stringify(others()));
    },
  };
}
