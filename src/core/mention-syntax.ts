import { clip } from "../contract/text.ts";
import type { ActorType } from "../contract/vocabulary.ts";

interface Mention {
  type: ActorType;
  uuid: string;
  /** Up to 120 characters of the text around it, with mentions shown as `@Name`. */
  excerpt: string;
}

const COUNTED_TARGETS = 10;
const EXCERPT_LENGTH = 120;
const EXCERPT_LEAD = 40;
const TARGET = /^\(((?:user|agent):[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\)/i;

/** The first ten distinct targets of `@[Name](user:<uuid>)` and `@[Name](agent:<uuid>)`. */
export function parseMentions(text: string): Mention[] {
  const { plain, places } = scan(text);
  return [...places].map(([target, at]) => {
    const [type, uuid] = target.split(":") as [ActorType, string];
    return { type, uuid, excerpt: excerptAt(plain, at) };
  });
}

/** The text with each mention shown as `@Name`. */
export function withoutMentionMarkup(text: string): string {
  return scan(text).plain;
}

export function openingOf(text: string): string {
  return excerptAt(withoutMentionMarkup(text), 0);
}

/** Cutting at each `]` keeps this linear, where one pattern would rescan the text for every unclosed `@[`. */
function scan(text: string): { plain: string; places: Map<string, number> } {
  const places = new Map<string, number>();
  const [first = "", ...pieces] = text.split("]");
  let plain = "";
  let before = first;

  for (const after of pieces) {
    const opening = before.lastIndexOf("@[");
    const [markup, target] = (opening >= 0 && TARGET.exec(after)) || [];
    if (markup && target) {
      const key = target.toLowerCase();
      if (!places.has(key) && places.size < COUNTED_TARGETS) places.set(key, plain.length + opening);
      plain += `${before.slice(0, opening)}@${before.slice(opening + 2)}`;
      before = after.slice(markup.length);
    } else {
      plain += `${before}]`;
      before = after;
    }
  }
  return { plain: plain + before, places };
}

function excerptAt(text: string, at: number): string {
  const start = text.length <= EXCERPT_LENGTH || at <= EXCERPT_LEAD ? 0 : at - EXCERPT_LEAD;
  const rest = text.slice(start).replace(/^[\uDC00-\uDFFF]/, "");
  return clip(start > 0 ? `...${rest}` : rest, EXCERPT_LENGTH);
}
