import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { ClientError } from "../client/errors.ts";
import { readText } from "../client/text-file.ts";
import { normalized } from "./folder.ts";

/** A draft or document, and the text that it held when it was last seen to match its file. */
interface Pushed {
  uuid: string;
  hash: string;
}

/** Both are kept, because revoking a proposal brings its drafts back as they were. */
export interface Entry {
  title: string;
  draft?: Pushed;
  document?: Pushed;
  /** For a section of tasks.md: the task draft that its own was made to wait for. */
  after?: string;
}

/** What was last pushed, by file or section. It lies in the folder, so it follows it into checkouts and the archive. */
export type Ledger = Record<string, Entry>;

const FILE = ".chorus-push.json";

export function hashOf(content: string): string {
  return createHash("sha256").update(normalized(content)).digest("hex").slice(0, 32);
}

/** What went to another proposal says nothing about this one. */
export async function readLedger(folder: string, proposalUuid: string): Promise<Ledger> {
  const path = join(folder, FILE);
  if (!existsSync(path)) return {};
  const text = await readText(path);
  try {
    const saved = JSON.parse(text);
    return saved.proposalUuid === proposalUuid ? { ...saved.files } : {};
  } catch {
    throw new ClientError(`${path} is damaged, perhaps by a merge. Restore either side of it, or remove it.`);
  }
}

export async function writeLedger(folder: string, proposalUuid: string, files: Ledger): Promise<void> {
  await writeChanged(join(folder, FILE), `${JSON.stringify({ proposalUuid, files }, null, 2)}\n`);
}

/** Leaves alone a file that says the same, whatever its line ends. */
export async function writeChanged(path: string, text: string): Promise<void> {
  if (existsSync(path) && normalized(await readText(path)) === normalized(text)) return;
  try {
    await writeFileAtomic(path, text);
  } catch (cause) {
    throw new ClientError(`Cannot write ${path} (${(cause as NodeJS.ErrnoException).code}).`, { cause });
  }
}
