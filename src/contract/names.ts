import type { KeyedType } from "./keys.ts";

const SLUG_LENGTH = 40;

/** A name for a branch and a folder: only the title's letters and digits, so it means nothing to git or a shell. */
export function nameFor(title: string, id: string, idLength = 12): string {
  const words =
    title
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  const slug = Array.from(words.join("-")).slice(0, SLUG_LENGTH).join("").replace(/-$/, "");
  return [slug, id.slice(-idLength)].filter(Boolean).join("-");
}

/**
 * `task-SHOP-42-refunds-1a2b3c4d`. Another server that works in the same repository may have the same key and title,
 * so the name ends as the uuid does.
 */
export function branchNameFor(type: KeyedType, { key, title, uuid }: Record<"key" | "title" | "uuid", string>): string {
  return `${type}-${key}-${nameFor(title, uuid, 8)}`;
}

/** Others' text as one line of a terminal or a commit's subject, where it can neither move the cursor nor add a line. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ").trim();
}
