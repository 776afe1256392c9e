import { type BacklogKind, type KnownItem, LIST_NAME_LENGTH } from "../contract/backlog.ts";
import { distinct, groupBy } from "../contract/collections.ts";
import { clip, quoted, storable } from "../contract/text.ts";
import type { BacklogItem } from "./backlog.ts";
import { type Remark, remark } from "./remarks.ts";

/**
 * Tells which items an earlier run has imported. An id alone cannot, since every `tasks.md` has a "1.1" and every
 * repository a "#3". Nor can a file's name, which is nearly always the same. So a list counts as one that was imported
 * before when the two mostly agree, unless the name of its folder or repository says more.
 */

/** Their ids start with a project's name or are random, so two backlogs seldom share one. */
const WITH_UNIQUE_IDS: readonly BacklogKind[] = ["beads", "jira", "linear"];

/** So many shared ids, with not one title in common, are another backlog's after all. */
const TOO_MANY_TO_BE_RENAMED = 3;

const TITLES_NAMED = 5;

type Matches = Map<BacklogItem, KnownItem>;

export function comparable(text: string): string {
  return text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
}

export function hasSameTitle(item: BacklogItem, known: KnownItem): boolean {
  return comparable(item.title) === comparable(known.title);
}

/** Whether most pairs of letters are in both, which works for languages without spaces too. */
function isRewording(one: string, other: string): boolean {
  const pairsOf = (text: string): Set<string> => new Set([...text].map((letter, at, all) => letter + all[at + 1]));
  const [ours, theirs] = [pairsOf(comparable(one)), pairsOf(comparable(other))];
  return [...ours].filter((pair) => theirs.has(pair)).length * 2 > 0.7 * (ours.size + theirs.size);
}

/** Readers call an item that has no id "row 3", "line 3" or "issue 3". */
function hadNoId({ id }: KnownItem): boolean {
  return /^[a-z]+ \d+$/.test(id);
}

/** What a new prefix leaves of an id, and so does Backlog.md's archive: the 5 of `WEB-5` and of `TASK-5 (archived)`. */
function stemOf(id: string): string {
  return id.replace(/^.*-| \(.*\)$/g, "");
}

function isMostOfShorter(found: number, one: readonly unknown[], other: readonly unknown[]): boolean {
  return found * 2 > Math.min(one.length, other.length);
}

/** Pairs the items with those of one origin: by id and title, then by title where ids shift, then by id. */
function pairUp(items: readonly BacklogItem[], known: readonly KnownItem[]): Matches {
  const matches: Matches = new Map();
  const taken = new Set<KnownItem>();

  function pairBy(
    keyOf: (item: { id: string; title: string }) => string,
    fits: (item: BacklogItem, candidate: KnownItem) => boolean = () => true,
  ): void {
    const free = groupBy(known.filter((candidate) => !taken.has(candidate)).reverse(), (candidate) =>
      comparable(keyOf(candidate)),
    );
    for (const item of items) {
      const candidates = matches.has(item) ? undefined : free.get(comparable(keyOf(item)));
      const candidate = candidates?.at(-1);
      if (!candidate || !fits(item, candidate)) continue;
      matches.set(item, candidate);
      taken.add(candidate);
      candidates?.pop();
    }
  }

  pairBy(({ id, title }) => `${id} ${title}`);
  // Two projects may well have one item with the same number and title, so it takes most of them.
  const stemAndTitle = ({ id, title }: { id: string; title: string }): string => comparable(`${stemOf(id)} ${title}`);
  const stems = new Set(known.map(stemAndTitle));
  const stemsAgree = isMostOfShorter(items.filter((item) => stems.has(stemAndTitle(item))).length, items, known);
  const hasNewPrefix = stemsAgree && matches.size === 0;
  if (stemsAgree) pairBy(stemAndTitle);
  pairBy(
    ({ title }) => title,
    (item, candidate) => item.isPosition === true || hadNoId(candidate),
  );
  pairBy(
    ({ id }) => (hasNewPrefix ? stemOf(id) : id),
    (item, candidate) => !item.isPosition || isRewording(item.title, candidate.title),
  );
  return matches;
}

/** None of its items has an id that lasts. */
export function goesByPosition(list: readonly BacklogItem[]): boolean {
  return list.every((item) => item.isPosition);
}

function isSameList(hasUniqueIds: boolean, items: readonly BacklogItem[], known: readonly KnownItem[], pairs: Matches) {
  const agreeing = [...pairs].filter(([item, candidate]) => hasSameTitle(item, candidate)).length;
  if (goesByPosition(items) || known.every(hadNoId)) return agreeing > 0 && isMostOfShorter(pairs.size, items, known);
  if (hasUniqueIds) return agreeing > 0 || pairs.size < TOO_MANY_TO_BE_RENAMED;
  return agreeing > 0 && agreeing * 2 >= pairs.size;
}

export function nameOfList([first]: readonly BacklogItem[]): string | undefined {
  return first?.list && clip(comparable(storable(first.list)), LIST_NAME_LENGTH);
}

/** What the names of two lists settle, if both have one. */
function isSameByName(
  kind: BacklogKind,
  items: readonly BacklogItem[],
  known: readonly KnownItem[],
  pairs: Matches,
): boolean | undefined {
  const [now, then] = [nameOfList(items), known[0]?.origin.split("/").slice(2).join("/")];
  if (!now || !then) return undefined;
  if (kind === "github" && now === then) return true;
  // Specs share their boilerplate, so another folder must hold a copy. OpenSpec's archive puts a date before the name.
  const isCopy = pairs.size === known.length;
  return kind === "tasks-md" && !now.endsWith(then) && !isCopy ? false : undefined;
}

export interface Repeats {
  matches: Matches;
  /** For each list, the earlier items of the same backlog, to which its links may lead. */
  neighbours: Map<readonly BacklogItem[], KnownItem[]>;
}

function byOrigin(known: readonly KnownItem[]): KnownItem[][] {
  return [...groupBy(known, ({ origin }) => origin).values()];
}

/** `related` counts only for the items that `known` leaves over, and only if those agree with it by themselves. */
export function findRepeats(
  kind: BacklogKind,
  lists: readonly BacklogItem[][],
  known: readonly KnownItem[],
  related: readonly KnownItem[],
): Repeats {
  const hasUuids = kind === "chorus";
  const listOf = new Map(lists.flatMap((list) => list.map((item) => [item, list] as const)));
  const byTitle = groupBy(listOf.keys(), (item) => comparable(item.title));
  const repeats: Repeats = { matches: new Map(), neighbours: new Map(lists.map((list) => [list, []])) };

  function accept(list: BacklogItem[], earlier: KnownItem[], pairs: Iterable<[BacklogItem, KnownItem]>): void {
    repeats.neighbours.set(list, (repeats.neighbours.get(list) ?? []).concat(earlier));
    for (const [item, candidate] of pairs) repeats.matches.set(item, candidate);
  }

  const fits = byOrigin(known).flatMap((earlier) => {
    const namesakes = distinct(earlier.map(({ title }) => comparable(title))).flatMap((key) => byTitle.get(key) ?? []);
    const candidates = lists.length === 1 ? lists : distinct(namesakes.flatMap((item) => [listOf.get(item) ?? []]));
    return candidates.flatMap((list) => {
      const pairs = pairUp(list, earlier);
      const likeness = pairs.size / (list.length + earlier.length);
      const isSame =
        hasUuids ||
        (isSameByName(kind, list, earlier, pairs) ?? isSameList(WITH_UNIQUE_IDS.includes(kind), list, earlier, pairs));
      return isSame ? { list, earlier, pairs, likeness } : [];
    });
  });

  // An earlier list is the past of only one list of today's, the one most like it.
  const claimed = new Set<readonly KnownItem[]>();
  for (const { list, earlier, pairs } of fits.sort((a, b) => b.likeness - a.likeness)) {
    const unmatched = [...pairs].filter(([item]) => !repeats.matches.has(item));
    if (claimed.has(earlier) || (pairs.size > 0 && unmatched.length === 0)) continue;
    claimed.add(earlier);
    accept(list, earlier, unmatched);
  }

  for (const earlier of byOrigin(related)) {
    for (const list of lists) {
      const rest = list.filter((item) => !repeats.matches.has(item));
      const pairs = pairUp(rest, earlier);
      if (hasUuids || isSameList(false, rest, earlier, pairs)) accept(list, earlier, pairs);
    }
  }
  return repeats;
}

function remarkOn(id: Remark["id"], items: readonly BacklogItem[]): Remark[] {
  const titles = items.slice(0, TITLES_NAMED).map(({ title }) => quoted(title));
  if (items.length > TITLES_NAMED) titles.push("...");
  return items.length > 0 ? [remark(id, { found: items.length, titles: titles.join(", ") })] : [];
}

/** Names the items that may have been taken for repeats, or for new, by mistake. */
export function doubtsAbout({ matches, neighbours }: Repeats, known: readonly KnownItem[]): Remark[] {
  const found = new Set([...matches.values()].map(({ uuid }) => uuid));
  const isMissing = ({ uuid, status }: KnownItem): boolean => status !== null && !found.has(uuid);
  const missingTitles = new Set(known.filter(isMissing).map(({ title }) => comparable(title)));
  const isNew = (item: BacklogItem): boolean => !matches.has(item);
  const changed = [...neighbours].flatMap(([list, earlier]) =>
    goesByPosition(list) && list.some(isNew) && earlier.some(isMissing) ? list : [],
  );
  const namesakes = [...neighbours.keys()].flat().filter((item) => missingTitles.has(comparable(item.title)));
  return [
    ...remarkOn(
      "known_by_title",
      changed.filter((item) => !isNew(item)),
    ),
    ...remarkOn("namesakes", namesakes.filter(isNew)),
  ];
}
