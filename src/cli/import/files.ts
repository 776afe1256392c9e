import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { isWorthLoading, isWorthWalking } from "../../backlogs/folders.ts";
import { requireImportableSize } from "../../backlogs/plan.ts";
import type { BacklogFile } from "../../backlogs/source-file.ts";
import { ClientError } from "../../client/errors.ts";

/** Paths as the readers want them, from `root` and with "/". Links are not followed, so a walk stays in its folder. */
async function* walk(root: string, folder: string): AsyncGenerator<string> {
  for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory() && isWorthWalking(path)) yield* walk(root, path);
    else if (entry.isFile() && isWorthLoading(path)) yield path;
  }
}

async function load(given: string): Promise<BacklogFile[]> {
  const isFolder = (await stat(given)).isDirectory();
  const folder = isFolder ? given : dirname(given);
  const [root, name] = [dirname(folder), basename(folder)];
  const paths = isFolder ? [] : [`${name}/${basename(given)}`];
  if (isFolder) for await (const path of walk(root, name)) paths.push(path);

  let size = 0;
  for (const path of paths) size += (await stat(join(root, path))).size;
  requireImportableSize(size);
  const files: BacklogFile[] = [];
  for (const path of paths) files.push({ path, bytes: await readFile(join(root, path)) });
  return files;
}

/** A file, or the files of a folder that may hold a backlog. */
export function loadFiles(path: string): Promise<BacklogFile[]> {
  return load(resolve(path)).catch((cause: NodeJS.ErrnoException) => {
    throw cause.code ? new ClientError(`${cause.path ?? path} cannot be read (${cause.code}).`, { cause }) : cause;
  });
}
