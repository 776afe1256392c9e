import { RESOLVED } from "../../../src/contract/vocabulary.ts";
import { dependenciesAmong, type GraphNode } from "./nodes.ts";

interface Chain {
  node: GraphNode;
  hours: number;
  length: number;
  before?: Chain;
}

function isLonger(chain: Chain, other: Chain | undefined): boolean {
  return !other || (chain.hours - other.hours || chain.length - other.length) > 0;
}

/**
 * The chain of unfinished tasks with the most agent hours, first task first. A task with no estimate counts as
 * one hour. Empty when no unfinished task waits for another.
 */
export function criticalPath(nodes: GraphNode[]): GraphNode[] {
  const unfinished = nodes.filter(({ status }) => !status || !RESOLVED.includes(status));
  const dependencies = dependenciesAmong(unfinished);
  if (dependencies.length === 0) return [];

  const steps = new Map(
    unfinished.map((node) => [
      node.uuid,
      { node, waitsFor: 0, next: [] as string[], before: undefined as Chain | undefined },
    ]),
  );
  for (const { from, to } of dependencies) {
    steps.get(from)?.next.push(to);
    const step = steps.get(to);
    if (step) step.waitsFor += 1;
  }

  let longest: Chain | undefined;
  // The queue grows as it is read, in dependency order.
  const ready = [...steps.values()].filter(({ waitsFor }) => waitsFor === 0);
  for (const { node, next, before } of ready) {
    const chain = {
      node,
      before,
      hours: (before?.hours ?? 0) + (node.storyPoints ?? 1),
      length: (before?.length ?? 0) + 1,
    };
    if (isLonger(chain, longest)) longest = chain;
    for (const step of next.flatMap((uuid) => steps.get(uuid) ?? [])) {
      if (isLonger(chain, step.before)) step.before = chain;
      step.waitsFor -= 1;
      if (step.waitsFor === 0) ready.push(step);
    }
  }

  const path: GraphNode[] = [];
  for (let chain = longest; chain; chain = chain.before) path.push(chain.node);
  return path.reverse();
}
