import {
  type BacklogKind,
  type Dependency,
  IMPORT_BATCH,
  type ImportedComment,
  type ImportedTask,
  type KnownItem,
} from "../contract/backlog.ts";
import {
  PLANNING_TYPES,
  type PlanningLinks,
  type PlanningRows,
  type WithoutNulls,
  withoutNulls,
} from "../contract/imported-planning.ts";
import type { TargetType } from "../contract/vocabulary.ts";
import type { Backlog } from "./backlog.ts";
import type { EarlierImports, ImportPlan, Numbering, PlannedEnd } from "./plan.ts";
import { goesByPosition } from "./plan-repeats.ts";
import { planningComments, planningLinks, planningRowCount, uploadPlanning } from "./upload-planning.ts";

interface OfImport {
  importUuid: string;
}

interface Batch extends WithoutNulls<PlanningRows> {
  tasks: ImportedTask[];
  comments: ImportedComment[];
  dependencies: Dependency[];
}

/** The server's operations of these names, as the command and the web app each call them. */
export interface ImportApi {
  listImportedItems(input: {
    projectUuid: string;
    kind: BacklogKind;
    type?: TargetType;
    own?: boolean;
    after?: string;
  }): Promise<{
    items: KnownItem[];
    next: string | null;
    importCount: number;
    autoBuild: boolean;
    numbering: Numbering;
  }>;
  startImport(input: { projectUuid: string; kind: BacklogKind; importCount: number }): Promise<{ uuid: string }>;
  allowFinishedItems(input: OfImport): Promise<unknown>;
  addToImport(input: OfImport & Partial<Batch>): Promise<{ taskUuids: string[]; planningUuids: string[] }>;
  finishImport(input: OfImport & PlanningLinks & { dependencies: Dependency[] }): Promise<ImportResult>;
  abandonImport(input: OfImport): Promise<unknown>;
}

export interface ImportResult {
  taskCount: number;
  /** The lowest and the highest key that it gave. */
  firstKey: string | null;
  lastKey: string | null;
}

/** Chorus's own exports name a task by its key or uuid, so the project's tasks count as imported from them. */
const OWN_KINDS: readonly BacklogKind[] = ["csv", "chorus"];

/** A table that lost a column, or that is read with another `--from`, changes between these kinds. */
const TABLE_KINDS: readonly BacklogKind[] = ["jira", "linear", "csv"];

/** Indexing text for search takes most of a call's time. */
const BATCH_CHARACTERS = 150_000;

export async function fetchEarlierImports(
  api: Pick<ImportApi, "listImportedItems">,
  projectUuid: string,
  { kind, items, planning }: Backlog,
): Promise<EarlierImports & { autoBuild: boolean }> {
  let count = Number.POSITIVE_INFINITY;
  let autoBuild = false;
  let numbering: Numbering | undefined;

  async function fetchKnown(wanted: { kind?: BacklogKind; type?: TargetType; own?: boolean }): Promise<KnownItem[]> {
    const known: KnownItem[] = [];
    let after: string | undefined;
    do {
      const page = await api.listImportedItems({ projectUuid, kind, ...wanted, after });
      known.push(...page.items);
      count = Math.min(count, page.importCount);
      ({ autoBuild, numbering } = page);
      after = page.next ?? undefined;
    } while (after);
    return known;
  }

  const otherTables = TABLE_KINDS.includes(kind) ? TABLE_KINDS.filter((other) => other !== kind) : [];
  const own = OWN_KINDS.includes(kind) && !goesByPosition(items) ? [{ own: true }] : [];
  const types = PLANNING_TYPES.filter((type) => planning?.[`${type}s`].length);
  const tasks = await fetchKnown({});
  const related = await Promise.all([...otherTables.map((other) => ({ kind: other })), ...own].map(fetchKnown));
  const records = await Promise.all(types.flatMap((type) => [{ type }, { type, own: true }]).map(fetchKnown));
  return { items: tasks, related: related.flat(), planning: records.flat(), count, autoBuild, numbering };
}

function* inBatches<Row>(rows: readonly Row[], most: number): Generator<Row[]> {
  let batch: Row[] = [];
  let characters = 0;
  for (const row of rows) {
    const { length } = JSON.stringify(row);
    if (batch.length === most || (batch.length > 0 && characters + length > BATCH_CHARACTERS)) {
      yield batch;
      [batch, characters] = [[], 0];
    }
    batch.push(row);
    characters += length;
  }
  if (batch.length > 0) yield batch;
}

export interface UploadOptions {
  /** `done` of `total` rows are stored. Nobody sees them before the last. */
  onProgress?(done: number, total: number): void;
  signal?: AbortSignal;
}

/** Stores all of the plan, or none of it. */
export async function uploadImport(
  api: ImportApi,
  projectUuid: string,
  { kind, earlierCount, tasks, planning, dependencies, summary }: ImportPlan,
  { onProgress, signal }: UploadOptions = {},
): Promise<ImportResult> {
  const { uuid: importUuid } = await api.startImport({ projectUuid, kind, importCount: earlierCount });
  const references = tasks.flatMap(
    ({ exported }, index) => exported?.references.map((link) => ({ link, index })) ?? [],
  );
  const total =
    planningRowCount(planning.fresh) + tasks.length + references.length + summary.comments + dependencies.length;
  let done = 0;
  let uuids: string[] = [];

  async function add<Part extends keyof Batch>(part: Part, rows: Batch[Part]): Promise<string[]> {
    const added: string[] = [];
    for (const batch of inBatches<object>(rows, IMPORT_BATCH[part])) {
      signal?.throwIfAborted();
      const { taskUuids, planningUuids } = await api.addToImport({ importUuid, [part]: batch });
      added.push(...taskUuids, ...planningUuids);
      done += batch.length;
      if (done < total) onProgress?.(done, total);
    }
    return added;
  }

  const uuidOf = (end: PlannedEnd): string => (typeof end === "string" ? end : (uuids[end] ?? ""));
  const among = (isNewOnly: boolean): Dependency[] =>
    dependencies
      .filter((ends) => ends.every((end) => typeof end === "number") === isNewOnly)
      .map(([task, dependsOn]) => ({ taskUuid: uuidOf(task), dependsOnUuid: uuidOf(dependsOn) }));

  try {
    if (summary.done + summary.closed > 0) await api.allowFinishedItems({ importUuid });
    const here = await uploadPlanning(planning, (part, rows) =>
      add<keyof PlanningRows>(part, withoutNulls<PlanningRows[keyof PlanningRows]>(rows)),
    );
    uuids = await add(
      "tasks",
      tasks.map(({ comments: _, exported, ...task }) => ({
        ...task,
        proposalUuid: here(exported?.proposalUuid),
        fromApproval: exported?.fromApproval,
      })),
    );
    await add(
      "references",
      references.map(({ link, index }) => ({ ...withoutNulls(link), targetUuid: uuidOf(index) })),
    );
    await add("comments", planningComments(planning.fresh, here));
    await add(
      "comments",
      tasks.flatMap(({ comments }, index) => comments.map((one) => ({ ...one, targetUuid: uuidOf(index) }))),
    );
    await add("dependencies", among(true));
    signal?.throwIfAborted();
    const result = await api.finishImport({
      importUuid,
      dependencies: among(false),
      ...planningLinks(planning.fresh, here),
    });
    onProgress?.(total, total);
    return result;
  } catch (error) {
    // If the server cannot be told, it gives the import up by itself.
    await api.abandonImport({ importUuid }).catch(() => undefined);
    throw error;
  }
}
