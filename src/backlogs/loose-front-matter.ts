import { parseDocument } from "yaml";

/**
 * Front matter as people and agents type it, which is often not YAML: `assignee: @lead`, `title: Fix: #42 fails`. Each
 * field is read by itself, and a value that YAML would refuse or cut short is taken as it was typed.
 */

export interface FrontMatter {
  fields: Record<string, string | string[]>;
  body: string;
}

const HEAD = /^\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const FIELD = /^([\p{L}_][\p{L}\d_ -]*)[:：]/u;
const FLOW_ENTRY = /\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^,]+)\s*(?:,|$)/g;

function scalarOf(typed: string): string {
  const text = typed.trim();
  if (/^('[^'\n]*'|"[^"\\\n]*")$/.test(text)) return text.slice(1, -1);
  if (/^["'>|]/.test(text)) {
    const document = parseDocument(`value: ${text}`, { schema: "failsafe" });
    if (document.errors.length === 0) return String(document.get("value")).trim();
  }
  return /^(null|~)$/.test(text) ? "" : text.replace(/\s+/g, " ");
}

/** A title is never a list, and has no comment. */
function readValue(name: string, typed: string): string | string[] {
  if (name.toLowerCase() === "title") return scalarOf(typed);
  const text = (/["'|>]/.test(typed) ? typed : typed.replace(/\s#\s.*/g, "")).trim();
  if (/^\[.*\]$/s.test(text))
    return [...text.slice(1, -1).matchAll(FLOW_ENTRY)].map(([, entry = ""]) => scalarOf(entry));
  return /^-\s/.test(text)
    ? text
        .split(/^[ \t]*-\s/m)
        .slice(1)
        .map(scalarOf)
    : scalarOf(text);
}

export function looseFrontMatter(text: string): FrontMatter {
  const [all = "", head = ""] = HEAD.exec(text) ?? [];
  const entries: [name: string, typed: string][] = [];
  for (const line of head.split("\n")) {
    const [start, name] = FIELD.exec(line) ?? [];
    const last = entries.at(-1);
    if (start && name) entries.push([name.trim(), line.slice(start.length)]);
    else if (last && !line.startsWith("#")) last[1] += `\n${line}`;
  }
  // Prose between two rules is not front matter.
  if (entries.length === 0) return { fields: {}, body: text };
  const fields = Object.fromEntries(entries.map(([name, typed]) => [name, readValue(name, typed)]));
  return { fields, body: text.slice(all.length) };
}
