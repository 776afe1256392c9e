import { isWorthLoading, isWorthWalking } from "../../../src/backlogs/folders.ts";

/** What a person chose or dropped. Nothing of it has been read yet. */
export interface Choice {
  name: string;
  /** A path starts with the chosen folder's name, if there is one. */
  files: { path: string; file: File }[];
}

export function chosenFile(file: File): Choice {
  return { name: file.name, files: [{ path: file.name, file }] };
}

export function chosenFolder(all: File[]): Choice {
  const files = all.map((file) => ({ path: file.webkitRelativePath, file }));
  return { name: files[0]?.path.split("/")[0] ?? "", files: files.filter(({ path }) => isWorthLoading(path)) };
}

/** A browser hands out a folder's entries about a hundred at a time. */
async function* entriesOf(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry> {
  const reader = folder.createReader();
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return;
    yield* entries;
  }
}

async function* walk(folder: FileSystemDirectoryEntry, folderPath: string): AsyncGenerator<Choice["files"][number]> {
  for await (const entry of entriesOf(folder)) {
    const path = `${folderPath}/${entry.name}`;
    if (entry.isDirectory && isWorthWalking(path)) yield* walk(entry as FileSystemDirectoryEntry, path);
    if (entry.isFile && isWorthLoading(path)) {
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      yield { path, file };
    }
  }
}

/** Call it during the drop, after which the browser empties the item. */
export async function dropped(item: DataTransferItem): Promise<Choice> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (!entry?.isDirectory) return file ? chosenFile(file) : Promise.reject(new Error("The item is no file."));
  const files: Choice["files"] = [];
  for await (const found of walk(entry as FileSystemDirectoryEntry, entry.name)) files.push(found);
  return { name: entry.name, files };
}
