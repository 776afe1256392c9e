import { existsSync } from "node:fs";
import { cp, mkdir, readFile, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { parse as parseToml, patch as patchToml } from "@decimalturn/toml-patch";
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { StartupError } from "../startup-error.ts";

export interface WriteOptions {
  /** The file holds a key, so only its owner may read it. */
  secret?: boolean;
}

/** Atomic. It follows a link, and keeps the mode of a file that is not secret. */
export async function writeText(file: string, text: string, { secret }: WriteOptions = {}): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, text, secret ? { mode: 0o600 } : {});
}

export function writeJson(file: string, value: unknown): Promise<void> {
  return writeText(file, `${JSON.stringify(value, null, 2)}\n`);
}

/** What one of the user's files is to become. Plan them all first, so that one bad file leaves every file alone. */
export interface Plan {
  file: string;
  text: string;
  isChange: boolean;
}

/** Returns the files. */
export async function save(...plans: Plan[]): Promise<string[]> {
  for (const { file, text, isChange } of plans) if (isChange) await writeText(file, text);
  return plans.map(({ file }) => file);
}

/**
 * The file need not exist. `edit` sees no BOM and LF alone, and the file keeps its BOM and CRLF. What `edit` throws
 * is shown to the user, so it must not quote the file, which may hold keys.
 */
export async function planText(file: string, edit: (text: string) => string): Promise<Plan> {
  try {
    const bytes = existsSync(file) ? await readFile(file) : undefined;
    const saved = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    const bom = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
    const before = saved.slice(bom.length).replaceAll("\r\n", "\n");
    const after = edit(before);
    const text = bom + (saved.includes("\r\n") ? after.replaceAll("\n", "\r\n") : after);
    return { file, text, isChange: after !== before };
  } catch (error) {
    throw new StartupError(`${file} was left as it is: ${(error as Error).message}. Mend it, and run this again.`);
  }
}

/** Sets the value at a path, where -1 appends to a list. Undefined removes it. */
export type JsonEdit = [path: JSONPath, value: unknown];

/** JSON may have comments and trailing commas, and keeps them. */
export function planJson<Settings>(file: string, edits: (settings: Settings) => JsonEdit[]): Promise<Plan> {
  return planText(file, (saved) => {
    const text = saved.trim() === "" ? "{}\n" : saved;
    const errors: ParseError[] = [];
    const settings = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
    if (errors[0]) {
      const line = text.slice(0, errors[0].offset).split("\n").length;
      throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
    }
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length, eol: "\n" };
    return edits(settings).reduce(
      (edited, [path, value]) => applyEdits(edited, modify(edited, path, value, { formattingOptions })),
      text,
    );
  });
}

function readToml<Settings>(text: string): Settings {
  try {
    return parseToml(text);
  } catch (error) {
    const { line } = error as { line?: number };
    throw new Error(`${line ? `line ${line}` : "it"} is not valid TOML`);
  }
}

/** Leaves the text alone where it has that table already, or keeps its parent inline. */
function withTable(text: string, table: string): string {
  const longer = `${text.trimEnd()}\n\n[${table}]\n`.trimStart();
  try {
    parseToml(longer);
    return longer;
  } catch {
    return text;
  }
}

/**
 * `edit` changes the parsed settings in place. Comments and layout stay. Each of `tables` gets a heading at the end,
 * where it would otherwise become one long line at the top.
 */
export function planToml<Settings>(file: string, tables: string[], edit: (settings: Settings) => void): Promise<Plan> {
  return planText(file, (saved) => {
    const text = tables.reduce(withTable, saved);
    const settings = readToml<Settings>(text);
    edit(settings);
    return patchToml(text, settings);
  });
}

/** Only for a folder that is wholly ours: what an older release left there goes. */
export async function replaceFolder(source: string, target: string): Promise<void> {
  await rm(target, { recursive: true, force: true });
  await cp(source, target, { recursive: true });
}
