import { relative } from "node:path";
import { type ConnectionFlags, resolveConnection } from "../client/connection.ts";
import { readSpecFolder } from "../specs/folder.ts";
import { pushFolder } from "../specs/push.ts";

/** `chorus spec push` */
export async function push(
  path: string,
  flags: ConnectionFlags & { proposal: string; force?: boolean; tasks?: boolean },
): Promise<void> {
  const connection = resolveConnection(flags);
  const folder = await readSpecFolder(path);
  for (const file of folder.skipped)
    console.error(`chorus: skipped ${relative(".", file)}, whose name is no document's.`);
  for (const { path: file, title, leftOut } of folder.files) {
    if (!leftOut) continue;
    console.error(
      `chorus: the title of ${relative(".", file)} is "${title}", because "${leftOut}" is a comment. Put quotes around the title to say where it ends.`,
    );
  }
  await pushFolder(connection, folder, {
    proposalUuid: flags.proposal,
    force: flags.force,
    tasks: flags.tasks,
    report: console.log,
  });
}
