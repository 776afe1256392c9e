/** A directed graph: each node with the nodes that it points to. */
type Edges = ReadonlyMap<string, readonly string[]>;

/** Whether `to` is `from` or can be reached from it. Iterative, since chains can be thousands long. */
export function reaches(edges: Edges, from: string, to: string): boolean {
  const seen = new Set([from]);
  for (const node of seen) {
    if (node === to) return true;
    for (const next of edges.get(node) ?? []) seen.add(next);
  }
  return false;
}

/** Loops as closed paths (`[a, b, a]`), self-loops aside. Of loops that share a node, one is reported. */
export function findLoops(edges: Edges): string[][] {
  const loops: string[][] = [];
  const finished = new Set<string>();
  const reported = new Set<string>();
  const path: string[] = [];

  function visit(node: string): void {
    if (finished.has(node)) return;
    const start = path.indexOf(node);
    if (start >= 0) {
      const loop = path.slice(start);
      if (loop.length === 1 || loop.some((member) => reported.has(member))) return;
      for (const member of loop) reported.add(member);
      loops.push([...loop, node]);
      return;
    }
    path.push(node);
    for (const next of edges.get(node) ?? []) visit(next);
    path.pop();
    finished.add(node);
  }

  for (const node of edges.keys()) visit(node);
  return loops;
}

/** For each weighed node of a graph without loops, the weight of the heaviest path that starts with it. Iterative too. */
export function longestPaths(edges: Edges, weights: ReadonlyMap<string, number>): Map<string, number> {
  const lengths = new Map<string, number>();
  const stack = [...weights.keys()];
  for (let node = stack.at(-1); node !== undefined; node = stack.at(-1)) {
    const next = edges.get(node) ?? [];
    const unknown = next.filter((other) => !lengths.has(other));
    if (unknown.length > 0) stack.push(...unknown);
    else {
      lengths.set(node, (weights.get(node) ?? 0) + Math.max(0, ...next.map((other) => lengths.get(other) ?? 0)));
      stack.pop();
    }
  }
  return lengths;
}
