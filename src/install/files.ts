import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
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
