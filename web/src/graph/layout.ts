import { Graph, graphlib, layout } from "@dagrejs/dagre";
import { type Dependency, NODE_SIZE } from "./nodes.ts";

export interface Structure {
  uuids: string[];
  dependencies: Dependency[];
}

interface Point {
  x: number;
  y: number;
}

export interface Layout {
  /** Each node's top left corner. */
  corners: Map<string, Point>;
  width: number;
  height: number;
}

const GAP = { x: 64, y: 20 };
const SCREEN_SHAPE = 16 / 10;
const ROWS_ON_SCREEN = 9;

/** The ranker takes under half the time of the default on 500 tasks, and gives edges that are no longer. */
const SETTINGS = { rankdir: "LR", ranker: "tight-tree", ranksep: GAP.x, nodesep: GAP.y, edgesep: 4 } as const;

function layOutConnected(uuids: string[], whole: Graph): Layout {
  const graph = new Graph().setGraph({ ...SETTINGS });
  for (const uuid of uuids) graph.setNode(uuid, { ...NODE_SIZE });
  for (const edge of uuids.flatMap((uuid) => whole.inEdges(uuid) ?? [])) graph.setEdge(edge.v, edge.w, {});
  layout(graph);

  const corners = new Map<string, Point>();
  for (const uuid of uuids) {
    const { x, y } = graph.node(uuid);
    corners.set(uuid, { x: x - NODE_SIZE.width / 2, y: y - NODE_SIZE.height / 2 });
  }
  const { width, height } = graph.graph();
  return compacted({ corners, width, height });
}

/** Dagre straightens edges at any cost in height, which scatters a large graph. Its order is kept, without the gaps. */
function compacted(spread: Layout): Layout {
  const columns = new Map<number, string[]>();
  for (const [uuid, { x }] of [...spread.corners].sort(([, one], [, other]) => one.y - other.y))
    columns.set(x, [...(columns.get(x) ?? []), uuid]);
  const pitch = NODE_SIZE.height + GAP.y;
  const rows = Math.max(...[...columns.values()].map(({ length }) => length));
  if (spread.height <= Math.max(rows, ROWS_ON_SCREEN) * pitch) return spread;

  const corners = new Map<string, Point>();
  for (const [x, uuids] of columns)
    for (const [row, uuid] of uuids.entries()) corners.set(uuid, { x, y: (row + (rows - uuids.length) / 2) * pitch });
  return { corners, width: spread.width, height: rows * pitch - GAP.y };
}

function alone(uuid: string): Layout {
  return { corners: new Map([[uuid, { x: 0, y: 0 }]]), ...NODE_SIZE };
}

/** Sets the parts in rows, like words, so that the whole is about as wide and high as a screen is. */
function pack(parts: Layout[]): Layout {
  const area = parts.reduce((sum, { width, height }) => sum + (width + GAP.x) * (height + GAP.y), 0);
  const rowWidth = parts.reduce((widest, { width }) => Math.max(widest, width), Math.sqrt(area * SCREEN_SHAPE));
  const whole: Layout = { corners: new Map(), width: 0, height: 0 };
  let left = 0;
  let top = 0;
  for (const { corners, width, height } of parts) {
    if (left + width > rowWidth) [left, top] = [0, whole.height + 2 * GAP.y];
    for (const [uuid, { x, y }] of corners) whole.corners.set(uuid, { x: left + x, y: top + y });
    whole.width = Math.max(whole.width, left + width);
    whole.height = Math.max(whole.height, top + height);
    left += width + GAP.x;
  }
  return whole;
}

/** Left to right. Each connected part is laid out by itself, which is quicker and keeps unrelated work apart. */
export function layOut({ uuids, dependencies }: Structure): Layout {
  const whole = new Graph().setNodes(uuids);
  for (const { from, to } of dependencies) whole.setEdge(from, to);
  const parts = graphlib.alg.components(whole).sort((one, other) => other.length - one.length);
  return pack(parts.map((part) => (part.length > 1 ? layOutConnected(part, whole) : alone(String(part[0])))));
}
