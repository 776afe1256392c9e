import "./words.ts";
import { t } from "i18next";
import { readExported } from "../export/front-matter.ts";

/** The server's limit, filled in by the build. */
declare const DOCUMENT_BYTES: number;

export const MARKDOWN_EXTENSIONS = [".md", ".markdown", ".txt"];

/** A line break in UTF-16 with CRLF is four bytes, and one when stored. */
const MOST_SHRINKAGE = 4;
const OPENING_HEADING = /^(?:---\n.*?\n---\n)?\s*# +([^\n]{1,200})(?:\n|$)/s;

export interface MarkdownFile {
  title: string;
  content: string;
}

/** Unlike `file.text()`, FileReader honours a UTF-16 byte order mark. */
function textOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file, "utf-8");
  });
}

/** The title is the heading that opens the file, or else the file's name. */
export async function readMarkdownFile(file: File): Promise<MarkdownFile> {
  const { name } = file;
  const refuse = (reason: "notMarkdown" | "tooLarge" | "notText"): Error =>
    new Error(t(`file.${reason}`, { ns: "documents", name, limit: DOCUMENT_BYTES }));

  const extension = MARKDOWN_EXTENSIONS.find((known) => name.toLowerCase().endsWith(known));
  if (!extension) throw refuse("notMarkdown");
  if (file.size > DOCUMENT_BYTES * MOST_SHRINKAGE) throw refuse("tooLarge");
  const text = (await textOf(file)).replace(/\r\n?/g, "\n");
  if (text.includes("\uFFFD") || text.includes("\0")) throw refuse("notText");

  const title = OPENING_HEADING.exec(text)?.[1]?.trim() || name.slice(0, -extension.length) || name;
  const read = readExported(text) ?? { title, content: text };
  if (new Blob([read.content]).size > DOCUMENT_BYTES) throw refuse("tooLarge");
  return read;
}
