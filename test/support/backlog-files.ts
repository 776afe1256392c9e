import { readBacklog } from "../../src/backlogs/read.ts";
import type { BacklogKind } from "../../src/contract/backlog.ts";

/** Reads files by their paths. A content that is neither text nor bytes is written as JSON. */
export function readFiles(files: Record<string, unknown>, kind?: BacklogKind) {
  const given = Object.entries(files).map(([path, content]) => ({
    path,
    bytes:
      content instanceof Uint8Array
        ? content
        : Buffer.from(typeof content === "string" ? content : JSON.stringify(content, null, 2)),
  }));
  const backlog = readBacklog(given, kind);
  return {
    ...backlog,
    byId: Object.fromEntries(backlog.items.map((item) => [item.id, item])),
    /** One field of every item, by id. */
    column: (field: string) => Object.fromEntries(backlog.items.map((item) => [item.id, item[field]])),
    said: backlog.remarks.map(({ id, values }) => [id, ...Object.values(values)].join(" ")),
  };
}

export function jsonLines(...records: unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}
