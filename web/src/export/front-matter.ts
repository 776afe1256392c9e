import type { DocumentType } from "../../../src/contract/vocabulary.ts";

/** A document, or a draft, which has no version or date. */
export interface Exportable {
  title: string;
  type: DocumentType;
  content: string;
  version?: number;
  updatedAt?: string;
}

const MARK = "generator: Chorus";
const STRING = String.raw`"(?:[^"\\\p{Cc}]|\\["\\bfnrt]|\\u[0-9a-f]{4})*"`;
const EXPORTED = new RegExp(
  String.raw`^---\ntitle: (${STRING})\n(?:(?:type|version|updated): .*\n)*${MARK}\n---\n\n?`,
  "u",
);

/** A JSON string is a YAML string too, once the characters that YAML bars or takes for line breaks are escaped. */
function quoted(text: string): string {
  return JSON.stringify(text).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffd-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function withFrontMatter({ title, type, version, updatedAt, content }: Exportable): string {
  const fields = [
    `title: ${quoted(title)}`,
    `type: ${type}`,
    version && `version: ${version}`,
    updatedAt && `updated: ${updatedAt}`,
    MARK,
  ];
  return `---\n${fields.filter(Boolean).join("\n")}\n---\n\n${content}`;
}

/** Undoes `withFrontMatter`. Any other front matter, ours with added fields included, is the author's content. */
export function readExported(text: string): { title: string; content: string } | undefined {
  const [frontMatter, title] = EXPORTED.exec(text) ?? [];
  return frontMatter && title ? { title: JSON.parse(title), content: text.slice(frontMatter.length) } : undefined;
}
