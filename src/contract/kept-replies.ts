import { isRecord } from "./collections.ts";
import { describeCall, READ_MORE_TOOL } from "./replies.ts";
import type { Cut } from "./shortening.ts";
import { textFrom } from "./text.ts";

/** Reading on in a reply that was shortened, and whose whole the server or the daemon has kept. */

export interface Place extends Cut {
  replyId: string;
}

export type Continuation = {
  /** Where in the kept reply this is. */
  from: string;
  /** The characters, items or fields from there on. */
  rest: unknown;
};

/** A place is written as the reply's id, its path and its offset, with dots between them. */
export function callToRead({ replyId, path, offset }: Place): string {
  const steps = path.map((step) => encodeURIComponent(step).replaceAll(".", "%2E"));
  return describeCall(READ_MORE_TOOL, { from: [replyId, ...steps, offset].join(".") });
}

export function parsePlace(from: string): Place | undefined {
  const [, replyId, path = "", offset] = /^([\w-]+)((?:\.[^.]*)*)\.(\d{1,9})$/.exec(from) ?? [];
  if (!replyId) return undefined;
  try {
    return { replyId, path: path.split(".").slice(1).map(decodeURIComponent), offset: Number(offset) };
  } catch {
    return undefined;
  }
}

/** Undefined if the reply has no text, list or record at that place. */
export function restAt(reply: unknown, { path, offset }: Cut): unknown {
  const value = path.reduce<unknown>(
    (holder, step) => (holder instanceof Object && Object.hasOwn(holder, step) ? Reflect.get(holder, step) : undefined),
    reply,
  );
  if (typeof value === "string") return textFrom(value, offset);
  if (Array.isArray(value)) return value.slice(offset);
  return isRecord(value) ? Object.fromEntries(Object.entries(value).slice(offset)) : undefined;
}

/** The call for a cut in a continuation's `rest`, which points into the same kept reply. */
export function callToContinue({ from }: Continuation, cut: Cut): string {
  const start = parsePlace(from) as Place;
  const [, first, ...deeper] = cut.path;
  if (first === undefined) return callToRead({ ...start, offset: start.offset + cut.offset });
  const step = typeof first === "number" ? start.offset + first : first;
  return callToRead({ ...start, path: [...start.path, step, ...deeper], offset: cut.offset });
}
