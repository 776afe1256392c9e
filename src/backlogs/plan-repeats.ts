import type { BacklogKind, KnownItem } from "../contract/backlog.ts";
import { distinct, groupBy } from "../contract/collections.ts";
import type { BacklogItem } from "./backlog.ts";

/**
 * Tells which items an earlier run has imported. An id alone cannot, since every `tasks.md` has a "1.1" and every
 * repository a "#3". Nor can a file's name, which is nearly always the same. So a list counts as one that was imported
 * before when the two mostly agree.
 */

/** Their ids start with a project's name or are random, so two backlogs seldom share one. */
const WITH_UNIQUE_IDS: readonly BacklogKind[] = ["beads", "jira", "linear"];

/** So many shared ids, with not one title in common, are another backlog's after all. */
const TOO_MANY_TO_BE_RENAMED = 3;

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

/** Pairs the items with those of one origin: by id and title, then by title where ids shift, then by id. */
function pairUp(items: readonly BacklogItem[], known: readonly KnownItem[]): Matches {
  const matches: Matches = new Map();
  const taken = new Set<KnownItem>();

  function pairBy(
    keyOf: (item: { id: string; title: string }) => string,
    fits: (item: BacklogItem, candidate: KnownItem) => boolean,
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

  pairBy(
    ({ id, title }) => `${id} ${title}`,
    () => true,
  );
  pairBy(
    ({ title }) => title,
    (item) => item.isPosition === true,
  );
  pairBy(
    ({ id }) => id,
    (item, candidate) => !item.isPosition || isRewording(item.title, candidate.title),
  );
  return matches;
}

function isSameList(kind: BacklogKind, items: readonly BacklogItem[], known: readonly KnownItem[], pairs: Matches) {
  // Its ids are uuids.
  if (kind === "chorus") return true;
  const agreeing = [...pairs].filter(([item, candidate]) => hasSameTitle(item, candidate)).length;
  if (items.some((item) => item.isPosition))
    return agreeing > 0 && pairs.size * 2 > Math.min(items.length, known.length);
  if (WITH_UNIQUE_IDS.includes(kind)) return agreeing > 0 || pairs.size < TOO_MANY_TO_BE_RENAMED;
  return agreeing > 0 && agreeing * 2 >= pairs.size;
}

export interface Repeats {
  matches: Matches;
  /** For each list, the earlier items of the same backlog, to which its links may lead. */
  neighbours: Map<readonly BacklogItem[], KnownItem[]>;
}

export function findRepeats(kind: BacklogKind, lists: readonly BacklogItem[][], known: readonly KnownItem[]): Repeats {
  const listOf = new Map(lists.flatMap((list) => list.map((item) => [item, list] as const)));
  const byTitle = groupBy(listOf.keys(), (item) => comparable(item.title));
  const repeats: Repeats = { matches: new Map(), neighbours: new Map(lists.map((list) => [list, []])) };

  const fits = [...groupBy(known, ({ origin }) => origin).values()].flatMap((earlier) => {
    const namesakes = distinct(earlier.map(({ title }) => comparable(title))).flatMap((key) => byTitle.get(key) ?? []);
    const candidates = lists.length === 1 ? lists : distinct(namesakes.flatMap((item) => [listOf.get(item) ?? []]));
    return candidates.flatMap((list) => {
      const pairs = pairUp(list, earlier);
      const likeness = pairs.size / (list.length + earlier.length);
      return isSameList(kind, list, earlier, pairs) ? { list, earlier, pairs, likeness } : [];
    });
  });

  // An earlier list is the past of only one list of today's, the one most like it.
  const claimed = new Set<readonly KnownItem[]>();
  for (const { list, earlier, pairs } of fits.sort((a, b) => b.likeness - a.likeness)) {
    const unmatched = [...pairs].filter(([item]) => !repeats.matches.has(item));
    if (claimed.has(earlier) || (pairs.size > 0 && unmatched.length === 0)) continue;
    claimed.add(earlier);
    repeats.neighbours.set(list, (repeats.neighbours.get(list) ?? []).concat(earlier));
    for (const [item, candidate] of unmatched) repeats.matches.set(item, candidate);
  }
  return repeats;
}
