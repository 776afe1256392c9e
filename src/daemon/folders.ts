import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** From the top down to `folder` itself. */
export function foldersAbove(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [...foldersAbove(dirname(folder)), folder];
}

/** Gives `use` an empty folder that only this user can read, and removes it afterwards. */
export async function inTemporaryFolder<Result>(
  name: string,
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), `chorus-${name}-`));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
