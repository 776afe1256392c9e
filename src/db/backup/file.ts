import { randomUUID } from "node:crypto";
import { open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import type { Writable } from "node:stream";
import { flushDirectory, flushFile } from "../flush.ts";

export const DRAFT_SUFFIX = ".partial";

/**
 * Gives `write` a stream to fill and end. Only its owner can read the file, and it gets its name once all of it is on
 * disk, so a failure leaves what had that name as it was.
 */
export async function writePrivately<T>(file: string, write: (output: Writable) => Promise<T>): Promise<T> {
  const draft = `${file}.${randomUUID().slice(0, 8)}${DRAFT_SUFFIX}`;
  const output = (await open(draft, "wx", 0o600)).createWriteStream();
  try {
    const result = await write(output);
    await flushFile(draft);
    await rename(draft, file);
    await flushDirectory(dirname(file));
    return result;
  } finally {
    output.destroy();
    await rm(draft, { force: true });
  }
}
