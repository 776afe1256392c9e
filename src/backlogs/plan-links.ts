import type { KnownItem } from "../contract/backlog.ts";
import { groupBy } from "../contract/collections.ts";
import { findLoops } from "../contract/graph.ts";
import { clip, isUuid } from "../contract/text.ts";
import { RESOLVED } from "../contract/vocabulary.ts";
import type { BacklogItem, Detail } from "./backlog.ts";
import { comparable, goesByPosition, type Repeats } from "./plan-repeats.ts";
import { BacklogError, type Remark, remark } from "./remarks.ts";

/** Turns the links of a backlog into dependencies that form no cycle. */

/** A new item, or the task that an earlier import made of one. */
export type End = BacklogItem | KnownItem;

export interface Link {
  from: End;
  /** What `from` waits for. */
  to: End;
  /** The file lists it, or `to` is a child of `from`, or `to` blocks an ancestor of `from`. */
  kind: "listed" | "child" | "inherited";
}

export interface Links {
  links: Link[];
  /** The links that became no dependency, for the descriptions of new items. */
  details: Map<End, Detail[]>;
  remarks: Remark[];
}

const LOOPS_NAMED = 5;
const MEMBERS_NAMED = 12;

export function isKnown(end: End): end is KnownItem {
  return "uuid" in end;
}

function isFinished({ status }: End): boolean {
  return status !== null && RESOLVED.includes(status);
}

export function nameOf({ id, title }: Pick<End, "id" | "title">): string {
  return `${isUuid(id) ? "" : `${id} `}"${clip(title, 60)}"`;
}

class Graph {
  readonly outgoing = new Map<End, Map<End, Link>>();

  get(from: End, to: End): Link | undefined {
    return this.outgoing.get(from)?.get(to);
  }

  linksFrom(from: End): Link[] {
    return [...(this.outgoing.get(from)?.values() ?? [])];
  }

  links(): Link[] {
    return [...this.outgoing.keys()].flatMap((from) => this.linksFrom(from));
  }

  /** Of two links between the same items, the first stands. */
  add(link: Link): void {
    const own = this.outgoing.get(link.from) ?? new Map<End, Link>();
    if (!own.has(link.to)) this.outgoing.set(link.from, own.set(link.to, link));
  }

  delete({ from, to }: Link): void {
    this.outgoing.get(from)?.delete(to);
  }

  loops(): Link[][] {
    const ends = [...this.outgoing.keys()];
    const nodes = new Map(ends.map((end, index) => [end, String(index)]));
    const edges = ends.map(
      (end, index) => [String(index), this.linksFrom(end).flatMap(({ to }) => nodes.get(to) ?? [])] as const,
    );
    return findLoops(new Map(edges)).map((loop) => {
      const members = loop.flatMap((node) => ends[Number(node)] ?? []);
      return members.slice(1).flatMap((to, index) => this.get(members[index] ?? to, to) ?? []);
    });
  }
}

function describeLoop(loop: readonly Link[]): string {
  const names = loop.slice(0, MEMBERS_NAMED).map(({ from }) => nameOf(from));
  return [...names, ...(loop.length > MEMBERS_NAMED ? ["..."] : []), loop[0]?.from.id].join(" → ");
}

/** A child cannot start before its parent could. One that waits for a sibling is held back by that sibling. */
function inheritDependencies(graph: Graph, children: Map<End, End[]>): void {
  const everyChild = new Set([...children.values()].flat());
  const parents = new Set([...children.keys()].filter((parent) => !everyChild.has(parent)));
  for (const parent of parents) {
    const siblings = new Set(children.get(parent));
    const blockers = graph.linksFrom(parent).filter(({ to }) => !siblings.has(to) && !isFinished(to));
    for (const child of siblings) {
      if (children.has(child)) parents.add(child);
      const isHeldBack = graph.linksFrom(child).some(({ to }) => siblings.has(to) && !isFinished(to));
      if (isKnown(child) || isFinished(child) || isHeldBack) continue;
      for (const { to } of blockers) if (to !== child) graph.add({ from: child, to, kind: "inherited" });
    }
  }
}

export function planLinks(lists: readonly BacklogItem[][], { matches, neighbours }: Repeats): Links {
  const graph = new Graph();
  const details = new Map<End, Detail[]>();
  const remarks: Remark[] = [];
  const families: Link[] = [];

  function leaveOut(item: End, detail: Detail, why: Remark): void {
    if (!details.has(item)) details.set(item, []);
    details.get(item)?.push(detail);
    remarks.push(why);
  }

  for (const list of lists) {
    const earlier = goesByPosition(list) ? [] : (neighbours.get(list) ?? []);
    const byId = new Map<string, End>(earlier.map((known) => [comparable(known.id), known]));
    for (const item of list.toReversed()) byId.set(comparable(item.id), matches.get(item) ?? item);

    for (const item of list) {
      const self = matches.get(item) ?? item;
      const find = (label: string, id: string): End[] => {
        const other = byId.get(comparable(id));
        if (other && other !== self && other.status !== null) return self.status === null ? [] : [other];
        const why = other === self ? "link_to_itself" : "link_outside";
        if (!isKnown(self)) leaveOut(self, [label, id], remark(why, { item: nameOf(item), other: id }));
        return [];
      };
      for (const to of item.dependsOn.flatMap((id) => find("Depends on", id)))
        graph.add({ from: self, to, kind: "listed" });
      for (const from of item.blocks?.flatMap((id) => find("Blocks", id)) ?? [])
        graph.add({ from, to: self, kind: "listed" });
      for (const from of item.parent ? find("Parent", item.parent) : [])
        families.push({ from, to: self, kind: "child" });
    }
  }

  function giveUp(link: Link, loop: readonly Link[]): void {
    graph.delete(link);
    if (link.kind === "inherited" || (isKnown(link.from) && isKnown(link.to))) return;
    const { from, to } = link;
    const values = { item: nameOf(from), other: nameOf(to), cycle: describeLoop(loop) };
    if (link.kind === "child") leaveOut(to, ["Parent", from.id], remark("parent_in_cycle", values));
    else leaveOut(from, ["Depends on", to.id], remark("finished_in_cycle", values));
  }

  // Some teams make every child wait for its parent. The search below would take a round for each of them.
  const awaited = families.filter((link) => {
    const reverse = graph.get(link.to, link.from);
    if (reverse?.kind === "listed" && !graph.get(link.from, link.to)) giveUp(link, [link, reverse]);
    else graph.add(link);
    return graph.get(link.from, link.to) !== undefined;
  });
  const children = [...groupBy(awaited, ({ from }) => from)].map(
    ([parent, own]) => [parent, own.map(({ to }) => to)] as const,
  );
  inheritDependencies(graph, new Map(children));

  // What an earlier import linked stays as Chorus has it now, and a task that somebody has taken up is not held back.
  for (const link of graph.links()) {
    if (!isKnown(link.from) || (!isKnown(link.to) && link.from.status === "open")) continue;
    graph.delete(link);
    if (!isKnown(link.to))
      leaveOut(
        link.to,
        [link.kind === "child" ? "Parent" : "Blocks", link.from.id],
        remark("link_from_started", { item: nameOf(link.from), other: nameOf(link.to) }),
      );
  }

  for (let loops = graph.loops(); loops.length > 0; loops = graph.loops()) {
    const weakest = (loop: Link[]): Link | undefined =>
      loop.find(({ kind }) => kind === "inherited") ??
      loop.find(({ kind }) => kind === "child") ??
      loop.find(({ from }) => isFinished(from));
    const real = loops.filter((loop) => !weakest(loop));
    if (real.length > 0)
      throw new BacklogError("cycle", { cycles: real.slice(0, LOOPS_NAMED).map(describeLoop).join("; ") });
    for (const loop of loops) {
      const link = weakest(loop);
      if (link) giveUp(link, loop);
    }
  }
  return { links: graph.links(), details, remarks };
}
