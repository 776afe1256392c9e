import { readFile } from "node:fs/promises";
import { ClientError } from "./errors.ts";

/** The text of a file, or of standard input for `-`. Bytes that are not UTF-8 are refused, never replaced. */
export async function readText(path: string, { keepBom = false } = {}): Promise<string> {
  const name = path === "-" ? "Standard input" : path;
  let bytes: Buffer;
  try {
    bytes = path === "-" ? Buffer.concat(await process.stdin.toArray()) : await readFile(path);
  } catch (cause) {
    throw new ClientError(`${name} cannot be read (${(cause as NodeJS.ErrnoException).code}).`, { cause });
  }
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepBom }).decode(bytes);
  } catch (cause) {
    throw new ClientError(`${name} is not UTF-8 text. Save it as UTF-8.`, { cause });
  }
}
