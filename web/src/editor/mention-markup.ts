import type { Actor } from "../api/types.ts";

/** The name is only a label, so it gives up whatever would end the mention, or the table cell around it. */
export function mentionOf({ type, uuid, name }: Actor): string {
  const label = name
    .replaceAll("[", "(")
    .replaceAll("]", ")")
    .replace(/[\s\\`<|]+/g, " ");
  return `@[${label.trim()}](${type}:${uuid})`;
}

/** Up to three words after an @ that is not part of an address or a path. Chinese needs no space before it. */
const TYPED_NAME = /(?<![\w@/`])[@＠]((?:[^\s@＠[\0]{1,40}(?: [^\s@＠\0]{0,40}){0,2})?)$/;

/** The part of a name with which `text` ends, after its @. */
export function typedName(text: string): string | undefined {
  return TYPED_NAME.exec(text)?.[1];
}
