import { existsSync } from "node:fs";
import { cp, mkdir, readFile, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { parse as parseToml, patch as patchToml, stringify as stringifyToml } from "@decimalturn/toml-patch";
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

/**
 * Changes one of the user's files, which need not exist. `edit` sees no BOM and LF alone, and the file keeps its BOM
 * and CRLF. What `edit` throws is shown to the user, so it must not quote the file, which may hold keys.
 */
export async function editText(file: string, edit: (text: string) => string, options?: WriteOptions): Promise<void> {
  const saved = existsSync(file) ? await readFile(file, "utf8") : "";
  const bom = saved.startsWith("\uFEFF") ? "\uFEFF" : "";
  let text: string;
  try {
    text = edit(saved.slice(bom.length).replaceAll("\r\n", "\n"));
  } catch (error) {
    throw new StartupError(`${file} was left as it is: ${(error as Error).message}. Mend it, and run this again.`);
  }
  await writeText(file, bom + (saved.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text), options);
}

/** Sets the value at a path. Undefined removes it. */
export type JsonEdit = [path: JSONPath, value: unknown];

/** Edits JSON with comments and trailing commas, and keeps them. */
export function editJson<Settings = Record<string, unknown>>(
  file: string,
  edits: (settings: Settings) => JsonEdit[],
  options?: WriteOptions,
): Promise<void> {
  return editText(
    file,
    (saved) => {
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
    },
    options,
  );
}

/** `edit` changes the parsed settings in place. Comments and layout stay. */
export function editToml<Settings>(
  file: string,
  edit: (settings: Settings) => void,
  options?: WriteOptions,
): Promise<void> {
  return editText(
    file,
    (text) => {
      const settings = parseToml(text);
      edit(settings);
      return text.trim() === "" ? stringifyToml(settings) : patchToml(text, settings);
    },
    options,
  );
}

/** Only for a folder that is wholly ours: what an older release left there goes. */
export async function replaceFolder(source: string, target: string): Promise<void> {
  await rm(target, { recursive: true, force: true });
  await cp(source, target, { recursive: true });
}
