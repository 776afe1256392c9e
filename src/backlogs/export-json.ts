import { uuidsOf } from "../contract/collections.ts";
import { type Exported, LISTS_OF, PROJECT_FILE, type ProjectFile } from "../contract/project-export.ts";
import type { TargetType } from "../contract/vocabulary.ts";
import type { ProjectPages } from "./export-pages.ts";

async function withLists<Type extends TargetType>(pages: ProjectPages, type: Type): Promise<Exported<Type>[]> {
  const records = await pages.records(type);
  for (const list of records.length > 0 ? LISTS_OF[type] : []) {
    const items = await pages.list(type, list);
    for (const record of records) Object.assign(record, { [list]: items.get(record.uuid) ?? [] });
  }
  return records as never;
}

/** A link may lead to another project, or to a record that was deleted or made during the export. The file has none such. */
function withoutLooseEnds(file: ProjectFile): ProjectFile {
  const held = new Set(uuidsOf([...file.ideas, ...file.proposals, ...file.documents, ...file.tasks]));
  const isHeld = (uuid: string): boolean => held.has(uuid);
  const ifHeld = (uuid: string | null): string | null => (uuid && isHeld(uuid) ? uuid : null);
  for (const idea of file.ideas) idea.parentUuid = ifHeld(idea.parentUuid);
  for (const proposal of file.proposals) proposal.inputUuids = proposal.inputUuids.filter(isHeld);
  for (const member of [...file.documents, ...file.tasks]) member.proposalUuid = ifHeld(member.proposalUuid);
  for (const task of file.tasks) task.dependsOn = task.dependsOn.filter(isHeld);
  return file;
}

export async function readProjectFile(pages: ProjectPages): Promise<ProjectFile> {
  return withoutLooseEnds({
    ...PROJECT_FILE,
    project: pages.project,
    ideas: await withLists(pages, "idea"),
    proposals: await withLists(pages, "proposal"),
    documents: await withLists(pages, "document"),
    tasks: (await withLists(pages, "task")).map((task) => ({ ...task, assignee: undefined })),
  });
}

function indented(value: unknown, depth: number): string {
  return JSON.stringify(value, null, 2).replaceAll("\n", `\n${"  ".repeat(depth)}`);
}

/** What `JSON.stringify` would print, a record at a time: a large project is longer than one string may be. */
export function jsonPieces(file: ProjectFile): string[] {
  const fields = Object.entries(file).flatMap(([name, value], index) => {
    const start = `${index === 0 ? "{" : ","}\n  "${name}": `;
    if (!Array.isArray(value) || value.length === 0) return start + indented(value, 1);
    return [start, ...value.map((record, at) => `${at === 0 ? "[" : ","}\n    ${indented(record, 2)}`), "\n  ]"];
  });
  return [...fields, "\n}\n"];
}
