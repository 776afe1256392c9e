import { LIMITS } from "../contract/api.ts";
import {
  type BacklogKind,
  IMPORT_LIMITS,
  type ImportedStatus,
  type ImportedTask,
  type KnownItem,
} from "../contract/backlog.ts";
import { groupBy } from "../contract/collections.ts";
import type { Planning } from "../contract/imported-planning.ts";
import { parseRecordKey, splitRecordKey } from "../contract/keys.ts";
import { clip, isBlank, storable } from "../contract/text.ts";
import type { Backlog, BacklogItem } from "./backlog.ts";
import { type End, isKnown, type Link, nameOf, planLinks } from "./plan-links.ts";
import { type PlannedPlanning, planPlanning, recordsOf } from "./plan-planning.ts";
import { comparable, doubtsAbout, findRepeats, hasSameTitle, nameOfList } from "./plan-repeats.ts";
import { type FittedTask, fitTask, unbroken } from "./plan-task.ts";
import { BacklogError, type Remark, remark } from "./remarks.ts";

const MIB = 1024 * 1024;

/** How far a project's keys have got. */
export interface Numbering {
  prefix: string;
  lastNumber: number;
}

/** What a project has had imported so far. */
export interface EarlierImports {
  /** From backlogs of the same kind. */
  items: KnownItem[];
  /** Other tasks that the file may list: the project's own, or those of a table that was read as another kind. */
  related?: KnownItem[];
  /** Its ideas, proposals and documents, for a backlog that has such. */
  planning?: KnownItem[];
  /** How many imports have finished there. The server refuses a plan that was made before the latest. */
  count: number;
  numbering?: Numbering;
}

export interface ImportSummary extends Record<ImportedStatus | keyof Planning, number> {
  /** All new tasks, ideas, proposals and documents. */
  fresh: number;
  /** Items that an earlier run imported. They are left as they are. */
  alreadyImported: number;
  /** By where they come from: listed in the file, a parent's wait for a child, or a child's for what blocks its parent. */
  dependencies: Record<Link["kind"], number>;
  comments: number;
  criteria: number;
  /** Tasks that had no criterion, and get the standing one. */
  withoutCriteria: number;
}

/** An index into `tasks`, or the uuid of a task that exists. */
export type PlannedEnd = number | string;

/** All that an import will do. A preview shows it, and `uploadImport` carries it out. */
export interface ImportPlan {
  kind: BacklogKind;
  earlierCount: number;
  tasks: (ImportedTask & Pick<FittedTask, "comments"> & Pick<BacklogItem, "exported">)[];
  planning: PlannedPlanning;
  dependencies: [task: PlannedEnd, dependsOn: PlannedEnd][];
  summary: ImportSummary;
  remarks: Remark[];
}

function titleOf({ title, description, id, exported }: BacklogItem): string {
  if (exported && !isBlank(title)) return clip(storable(title), LIMITS.title);
  return clip(unbroken(title) || clip(unbroken(description), 80) || unbroken(id), LIMITS.title);
}

/** An item that is in its list twice counts once. Another item under the same id is kept, and links lead to the first. */
function withoutDoubles(list: readonly BacklogItem[], remarks: Remark[]): BacklogItem[] {
  const ids = new Set<string>();
  const copies = new Set<string>();
  const repeated = new Set(
    [...groupBy(list, ({ id }) => comparable(id))].flatMap(([id, all]) => (all.length > 1 ? id : [])),
  );
  return list.filter((item) => {
    const id = comparable(item.id);
    if (!repeated.has(id)) return true;
    const copy = JSON.stringify(item);
    const isCopy = copies.has(copy);
    if (ids.has(id)) remarks.push(remark(isCopy ? "repeated_item" : "repeated_id", { item: nameOf(item) }));
    ids.add(id);
    copies.add(copy);
    return !isCopy;
  });
}

/** Trackers export the newest item first, and Chorus builds the oldest first. */
function oldestFirst(list: BacklogItem[]): BacklogItem[] {
  const isNewestFirst = list.every(
    ({ number, exported }, index) =>
      !exported && number !== undefined && number < (list[index - 1]?.number ?? Number.POSITIVE_INFINITY),
  );
  return isNewestFirst ? list.toReversed() : list;
}

/** The source's `SHOP-2` cannot keep its key where the project has given that, so texts that name it now mislead. */
function takenKeys(items: readonly BacklogItem[], numbering: Numbering | undefined): Remark[] {
  const taken = items.flatMap(({ id, exported }) => {
    const key = parseRecordKey(exported?.key ?? id);
    if (!key || !numbering) return [];
    const { prefix, number } = splitRecordKey(key);
    return prefix === numbering.prefix && number <= numbering.lastNumber ? key : [];
  });
  return taken[0] ? [remark("keys_taken", { found: taken.length, key: taken[0] })] : [];
}

function requireAtMost(found: number, limit: number, id: Remark["id"]): void {
  if (found > limit) throw new BacklogError(id, { found, limit });
}

/** Call it before the files are read. */
export function requireImportableSize(bytes: number): void {
  requireAtMost(Math.ceil(bytes / MIB), IMPORT_LIMITS.bytes / MIB, "too_large");
}

export function planImport(backlog: Backlog, earlier: EarlierImports): ImportPlan {
  const { kind, items, remarks: ofReader } = backlog;
  const planning = planPlanning(backlog, earlier.planning ?? []);
  const records = recordsOf(planning.fresh);
  requireAtMost(items.length + records.length, IMPORT_LIMITS.items, "too_many_items");
  const ownTitles = new Map(
    items.map((item) => [{ ...item, id: clip(unbroken(item.id), LIMITS.title), title: titleOf(item) }, item.title]),
  );
  const doubles: Remark[] = [];
  const lists = [...groupBy(ownTitles.keys(), ({ list }) => list).values()].map((list) =>
    oldestFirst(withoutDoubles(list, doubles)),
  );
  const { items: known, related = [] } = earlier;
  const repeats = findRepeats(kind, lists, known, related);
  const { links, details, remarks: ofLinks } = planLinks(lists, repeats);
  requireAtMost(links.length, IMPORT_LIMITS.dependencies, "too_many_dependencies");

  const fresh = lists.flatMap((list, index) => {
    const origin = repeats.neighbours.get(list)?.[0]?.origin ?? null;
    return list
      .filter((item) => !repeats.matches.has(item))
      .map((item) => ({
        item,
        source: {
          id: item.id,
          title: item.title,
          origin,
          list: index,
          listName: nameOfList(list),
          name: item.exported?.key,
        },
        ...fitTask(kind, item, ownTitles.get(item) ?? item.title, details.get(item) ?? []),
      }));
  });
  const renamed = [...repeats.matches].flatMap(([item, known]) =>
    hasSameTitle(item, known) ? [] : remark("renamed_since", { item: nameOf(known), title: item.title }),
  );
  const deleted = [...repeats.matches.values()].flatMap((known) =>
    known.status ? [] : remark("gone_since", { item: nameOf(known) }),
  );

  const indexes = new Map<End, number>(fresh.map(({ item }, index) => [item, index]));
  const endOf = (end: End): PlannedEnd => (isKnown(end) ? end.uuid : (indexes.get(end) ?? -1));
  const sum = (countIn: (planned: (typeof fresh)[number]) => number | boolean): number =>
    fresh.reduce((total, planned) => total + Number(countIn(planned)), 0);
  const linked = (by: Link["kind"]): number => links.filter((link) => link.kind === by).length;
  return {
    kind,
    earlierCount: earlier.count,
    tasks: fresh.map(({ item: { exported }, task, source, comments }) => ({ ...task, source, comments, exported })),
    planning,
    dependencies: links.map(({ from, to }) => [endOf(from), endOf(to)]),
    summary: {
      open: sum(({ task }) => task.status === "open"),
      done: sum(({ task }) => task.status === "done"),
      closed: sum(({ task }) => task.status === "closed"),
      ideas: planning.fresh.ideas.length,
      proposals: planning.fresh.proposals.length,
      documents: planning.fresh.documents.length,
      fresh: fresh.length + records.length,
      alreadyImported: repeats.matches.size + planning.alreadyImported,
      dependencies: { listed: linked("listed"), child: linked("child"), inherited: linked("inherited") },
      comments: [...fresh, ...records].reduce((total, { comments }) => total + comments.length, 0),
      criteria: sum(({ task, hasOwnCriteria }) => task.criteria.length - Number(!hasOwnCriteria)),
      withoutCriteria: sum(({ hasOwnCriteria }) => !hasOwnCriteria),
    },
    remarks: [
      ofReader,
      doubles,
      ofLinks,
      fresh.flatMap(({ remarks }) => remarks),
      takenKeys(
        fresh.map(({ item }) => item),
        earlier.numbering,
      ),
      renamed,
      deleted,
      doubtsAbout(repeats, known.concat(related)),
      planning.remarks,
    ].flat(),
  };
}
