import { open } from "node:fs/promises";

export function flushFile(file: string): Promise<void> {
  return flush(file, "r+");
}

export async function flushDirectory(directory: string): Promise<void> {
  // Windows cannot flush a directory; NTFS journals its entries.
  if (process.platform !== "win32") await flush(directory, "r");
}

async function flush(path: string, flags: string): Promise<void> {
  const file = await open(path, flags);
  try {
    await file.sync();
  } finally {
    await file.close();
  }
}
