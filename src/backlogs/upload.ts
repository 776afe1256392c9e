import {
  type BacklogKind,
  type Dependency,
  IMPORT_BATCH,
  type ImportedComment,
  type ImportedTask,
  type KnownItem,
} from "../contract/backlog.ts";
import type { Backlog } from "./backlog.ts";
import type { EarlierImports, ImportPlan, PlannedEnd } from "./plan.ts";

interface OfImport {
  importUuid: string;
}

/** The server's operations of these names, as the command and the web app each call them. */
export interface ImportApi {
  listImportedItems(input: {
    projectUuid: string;
    kind: BacklogKind;
    own?: boolean;
    after?: string;
  }): Promise<{ items: KnownItem[]; next: string | null; importCount: number }>;
  startImport(input: { projectUuid: string; kind: BacklogKind; importCount: number }): Promise<{ uuid: string }>;
  allowFinishedItems(input: OfImport): Promise<unknown>;
  addToImport(
    input: OfImport & { tasks?: ImportedTask[]; comments?: ImportedComment[]; dependencies?: Dependency[] },
  ): Promise<{ taskUuids: string[] }>;
  finishImport(input: OfImport & { dependencies: Dependency[] }): Promise<ImportResult>;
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

/** Indexing text for search takes most of a call's time. */
const BATCH_CHARACTERS = 150_000;

export async function fetchEarlierImports(
  api: Pick<ImportApi, "listImportedItems">,
  projectUuid: string,
  { kind, items }: Backlog,
): Promise<EarlierImports> {
  const earlier: EarlierImports = { items: [], count: Number.POSITIVE_INFINITY };
  const mayBeOwn = OWN_KINDS.includes(kind) && !items.some((item) => item.isPosition);
  for (const own of mayBeOwn ? [false, true] : [false]) {
    let after: string | undefined;
    do {
      const page = await api.listImportedItems({ projectUuid, kind, own, after });
      earlier.items.push(...page.items);
      earlier.count = Math.min(earlier.count, page.importCount);
      after = page.next ?? undefined;
    } while (after);
  }
  return earlier;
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
  { kind, earlierCount, tasks, dependencies, summary }: ImportPlan,
  { onProgress, signal }: UploadOptions = {},
): Promise<ImportResult> {
  const { uuid: importUuid } = await api.startImport({ projectUuid, kind, importCount: earlierCount });
  const total = tasks.length + summary.comments + dependencies.length;
  let done = 0;
  const uuids: string[] = [];

  async function add<Part extends keyof typeof IMPORT_BATCH>(
    part: Part,
    rows: NonNullable<Parameters<ImportApi["addToImport"]>[0][Part]>[number][],
  ): Promise<void> {
    for (const batch of inBatches(rows, IMPORT_BATCH[part])) {
      signal?.throwIfAborted();
      uuids.push(...(await api.addToImport({ importUuid, [part]: batch })).taskUuids);
      done += batch.length;
      onProgress?.(done, total);
    }
  }

  const uuidOf = (end: PlannedEnd): string => (typeof end === "string" ? end : (uuids[end] ?? ""));
  const among = (isNewOnly: boolean): Dependency[] =>
    dependencies
      .filter((ends) => ends.every((end) => typeof end === "number") === isNewOnly)
      .map(([task, dependsOn]) => ({ taskUuid: uuidOf(task), dependsOnUuid: uuidOf(dependsOn) }));

  try {
    if (summary.done + summary.closed > 0) await api.allowFinishedItems({ importUuid });
    await add(
      "tasks",
      tasks.map(({ comments: _, ...task }) => task),
    );
    await add(
      "comments",
      tasks.flatMap(({ comments }, index) => comments.map((one) => ({ ...one, targetUuid: uuidOf(index) }))),
    );
    await add("dependencies", among(true));
    signal?.throwIfAborted();
    const result = await api.finishImport({ importUuid, dependencies: among(false) });
    onProgress?.(total, total);
    return result;
  } catch (error) {
    // If the server cannot be told, it gives the import up by itself.
    await api.abandonImport({ importUuid }).catch(() => undefined);
    throw error;
  }
}
