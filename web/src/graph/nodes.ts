import type { TaskStatus } from "../../../src/contract/vocabulary.ts";

/** A task, or a task draft, which has neither a key nor a status. */
export interface GraphNode {
  uuid: string;
  key?: string;
  title: string;
  status?: TaskStatus;
  storyPoints?: number | null;
  needsHuman?: string | null;
  /** Where presence is kept, if not under the uuid. */
  presenceKey?: string;
  /** Uuids that name no node of the graph are ignored. */
  dependsOn: string[];
}

/** `to` waits for `from`. */
export interface Dependency {
  from: string;
  to: string;
}

export interface GraphProps {
  nodes: GraphNode[];
  selectedUuid?: string;
  onOpen(uuid: string): void;
  /** What these reject with is shown to the person. */
  onConnect?(dependency: Dependency): unknown;
  onDisconnect?(dependency: Dependency): unknown;
}

export const NODE_SIZE = { width: 216, height: 72 };

export function dependenciesAmong(nodes: GraphNode[]): Dependency[] {
  const known = new Set(nodes.map(({ uuid }) => uuid));
  return nodes.flatMap(({ uuid: to, dependsOn }) =>
    dependsOn.filter((from) => known.has(from)).map((from) => ({ from, to })),
  );
}
