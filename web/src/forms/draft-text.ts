import { isRecord } from "../../../src/contract/collections.ts";

/** The keys under which a draft holds a choice or the text that it started from, and nothing that was typed. */
const NOT_TYPED =
  /^(before|overlaps|priority|kind|type|side|writtenOn|group|parent|roles|permissions|verifier|approver)$|(Uuids?|Ids?|^uuid|^id)$/;

/** What a person typed into a draft of any form, for them to read and copy. */
export function typedTextOf(draft: unknown): string {
  if (typeof draft === "string") return draft.trim();
  const entries = Array.isArray(draft) || isRecord(draft) ? Object.entries(draft) : [];
  return entries
    .map(([key, value]) => (NOT_TYPED.test(key) ? "" : typedTextOf(value)))
    .filter(Boolean)
    .join("\n\n");
}
