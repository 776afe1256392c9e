import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import type { BacklogKind } from "../contract/backlog.ts";
import type { Backlog } from "./backlog.ts";
import { type JsonRecord, parseRecords } from "./json.ts";
import { BacklogError } from "./remarks.ts";

export interface BacklogFile {
  /** With forward slashes. It starts with the name of the folder that was chosen, or that holds the chosen file. */
  path: string;
  bytes: Uint8Array;
}

export interface SourceFile {
  path: string;
  /** Without a BOM. Every line ends in LF. */
  text: string;
  syntax: "json" | "markdown" | "table";
  /** Of JSON: the elements of an array, the lines of JSON Lines, or else the one value. Otherwise empty. */
  records: JsonRecord[];
}

export interface Reader {
  kind: BacklogKind;
  syntax: SourceFile["syntax"];
  /** It is asked only about files of its syntax. */
  recognises(file: SourceFile): boolean;
  /** It gets one file or more, in the order of their paths. */
  read(files: SourceFile[]): Omit<Backlog, "kind">;
}

/** The first bytes of zip (and so of .xlsx, .ods and .numbers), of the older Excel, of gzip and of SQLite. */
const SIGNATURES = [
  ["PK\x03\x04", "file_is_packed"],
  ["\xd0\xcf\x11\xe0", "file_is_packed"],
  ["\x1f\x8b", "file_is_packed"],
  ["SQLite format 3\0", "file_is_database"],
] as const;

export function decodeText({ path, bytes }: BacklogFile): string {
  const start = String.fromCharCode(...bytes.subarray(0, 16));
  const signature = SIGNATURES.find(([first]) => start.startsWith(first));
  if (signature) throw new BacklogError(signature[1], { file: path });
  let text: string;
  try {
    text = new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch (error) {
    throw error instanceof TypeError ? new BacklogError("file_not_text", { file: path }) : error;
  }
  const nul = text.indexOf("\0");
  if (nul >= 0) throw new BacklogError("file_has_nul", { file: path, line: text.slice(0, nul).split("\n").length });
  return text;
}

/** The name counts only where the text could be either, as with a table whose cells hold checkboxes. */
function syntaxOf(path: string, text: string): SourceFile["syntax"] {
  if (/^\s*(\{\s*["}]|\[\s*[{\]])/.test(text) || /\.(jsonl?|ndjson)$/i.test(path)) return "json";
  if (/\.(md|markdown)$/i.test(path)) return "markdown";
  return !/\.[ct]sv$/i.test(path) && /^\s*(---\n|#+ |[-*+] \[.\])/.test(text) ? "markdown" : "table";
}

export function openFile(file: BacklogFile): SourceFile {
  const { path } = file;
  const text = decodeText(file);
  if (!text.trim()) return { path, text: "", syntax: "table", records: [] };
  const syntax = syntaxOf(path, text);
  return { path, text, syntax, records: syntax === "json" ? parseRecords(text, path) : [] };
}
