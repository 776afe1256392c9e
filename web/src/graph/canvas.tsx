import {
  type Edge,
  type FinalConnectionState,
  type FitViewOptions,
  MarkerType,
  MiniMap,
  Position,
  ReactFlow,
} from "@xyflow/react";
import { type ReactNode, useMemo, useState } from "react";
import { showError } from "../api/hooks.ts";
import { confirm } from "../ui/prompts.tsx";
import { Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { criticalPath } from "./critical-path.ts";
import { useWords } from "./words.ts";
import "./graph.css";
import type { Layout } from "./layout.ts";
import { type Dependency, dependenciesAmong, type GraphProps, NODE_SIZE } from "./nodes.ts";
import { type TaskFlowNode, TaskNode, toneOf } from "./task-node.tsx";
import { PathBar, ZoomBar } from "./toolbar.tsx";
import { useLayout } from "./use-layout.ts";

const NODE_TYPES = { task: TaskNode };

/** React Flow's own hints are in English, and describe keys that are switched off here. */
const NO_KEY_HINTS = {
  "node.a11yDescription.default": "",
  "node.a11yDescription.keyboardDisabled": "",
  "edge.a11yDescription.default": "",
};

/** Titles are 11 px high at this zoom. A graph that does not fit at it opens on a part, and not smaller. */
const READABLE_ZOOM = 0.85;

/** Past this many nodes there is an overview, and only what is in view is drawn. */
const MANY_NODES = 40;

/** Known in advance, so that an edge can be drawn to a node that never was. */
const GEOMETRY = {
  ...NODE_SIZE,
  measured: NODE_SIZE,
  handles: [
    { type: "target" as const, position: Position.Left, x: 0, y: NODE_SIZE.height / 2 },
    { type: "source" as const, position: Position.Right, x: NODE_SIZE.width, y: NODE_SIZE.height / 2 },
  ],
};

const ARROW = {
  type: MarkerType.ArrowClosed,
  color: "var(--color-muted)",
  markerUnits: "userSpaceOnUse",
  width: 22,
  height: 22,
};

export default function Canvas(props: GraphProps): ReactNode {
  const { nodes } = props;
  const dependencies = useMemo(() => dependenciesAmong(nodes), [nodes]);
  const layout = useLayout({ uuids: nodes.map(({ uuid }) => uuid), dependencies });
  return <Loaded query={layout}>{(data) => <Flow {...props} dependencies={dependencies} layout={data} />}</Loaded>;
}

function overviewColour({ data: { task, isCritical } }: TaskFlowNode): string {
  const tone = isCritical ? "accent" : toneOf(task);
  return `var(--color-${tone === "gray" ? "line-strong" : tone})`;
}

function Flow({
  nodes,
  dependencies,
  layout,
  selectedUuid,
  onOpen,
  onConnect,
  onDisconnect,
}: GraphProps & { dependencies: Dependency[]; layout: Layout }): ReactNode {
  const t = useWords();
  const [hoveredUuid, setHoveredUuid] = useState<string>();
  const tracedUuid = hoveredUuid ?? selectedUuid;
  const isRemovable = Boolean(onDisconnect);
  const isLarge = nodes.length > MANY_NODES;
  const path = useMemo(() => criticalPath(nodes), [nodes]);

  const flowNodes = useMemo(() => {
    const critical = new Set(path);
    return nodes.flatMap((task): TaskFlowNode[] => {
      const position = layout.corners.get(task.uuid);
      const data = { task, isCritical: critical.has(task), isOpen: task.uuid === selectedUuid };
      return position ? [{ id: task.uuid, type: "task", position, data, ...GEOMETRY }] : [];
    });
  }, [nodes, path, layout, selectedUuid]);

  const plainEdges = useMemo(() => {
    const titles = new Map(nodes.map(({ uuid, title }) => [uuid, title]));
    const nextOnPath = new Map(path.map(({ uuid }, index) => [uuid, path[index + 1]?.uuid]));
    return dependencies
      .filter(({ from, to }) => layout.corners.has(from) && layout.corners.has(to))
      .map(
        ({ from, to }): Edge => ({
          id: `${from}>${to}`,
          source: from,
          target: to,
          markerEnd: ARROW,
          ariaLabel: t("edge", { from: titles.get(from) ?? "", to: titles.get(to) ?? "" }),
          className: cn(nextOnPath.get(from) === to && "critical", isRemovable && "removable"),
        }),
      );
  }, [nodes, dependencies, path, layout, isRemovable, t]);

  const edges = useMemo(
    () =>
      plainEdges.map((edge) =>
        edge.source === tracedUuid || edge.target === tracedUuid
          ? { ...edge, className: `${edge.className} traced` }
          : edge,
      ),
    [plainEdges, tracedUuid],
  );

  const [opening] = useState((): FitViewOptions => {
    const start = selectedUuid && layout.corners.has(selectedUuid) ? [selectedUuid] : path.map(({ uuid }) => uuid);
    const focus = start.length > 0 ? start.slice(0, 3) : [...layout.corners.keys()].slice(0, 3);
    return {
      minZoom: READABLE_ZOOM,
      maxZoom: isLarge ? READABLE_ZOOM : 1,
      nodes: isLarge ? focus.map((id) => ({ id })) : undefined,
    };
  });

  /** The whole of a task takes the drop, and not only its handle. */
  async function connect(event: MouseEvent | TouchEvent, { fromNode, toNode }: FinalConnectionState): Promise<void> {
    const point = "changedTouches" in event ? event.changedTouches[0] : event;
    const under = point && document.elementFromPoint(point.clientX, point.clientY);
    // A handle attracts the edge also from behind a panel, a toolbar or the minimap.
    if (!under?.closest(".react-flow__renderer")) return;
    const to = under.closest<HTMLElement>(".react-flow__node")?.dataset.id ?? toNode?.id;
    if (fromNode && to && to !== fromNode.id) await onConnect?.({ from: fromNode.id, to });
  }

  function disconnect({ source, target, ariaLabel }: Edge): void {
    confirm({
      title: t("removeTitle"),
      description: ariaLabel,
      action: t("ui:remove"),
      danger: true,
      onSubmit: () => onDisconnect?.({ from: source, to: target }),
    });
  }

  return (
    <ReactFlow
      aria-label={t("label")}
      ariaLabelConfig={NO_KEY_HINTS}
      className="task-graph @container"
      nodes={flowNodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      fitView
      fitViewOptions={opening}
      minZoom={0.05}
      maxZoom={1.5}
      onlyRenderVisibleElements={isLarge}
      nodesDraggable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      nodesConnectable={Boolean(onConnect)}
      connectOnClick={false}
      deleteKeyCode={null}
      panActivationKeyCode={null}
      proOptions={{ hideAttribution: true }}
      onNodeClick={(_, { id }) => onOpen(id)}
      onNodeMouseEnter={(_, { id }) => setHoveredUuid(id)}
      onNodeMouseLeave={() => setHoveredUuid(undefined)}
      onConnectEnd={(event, state) => connect(event, state).catch(showError)}
      onEdgeClick={onDisconnect && ((_, edge) => disconnect(edge))}
    >
      {path.length > 0 && <PathBar path={path} />}
      <ZoomBar isEditable={Boolean(onConnect)} />
      {isLarge && (
        <MiniMap
          pannable
          ariaLabel={t("overview")}
          nodeColor={overviewColour}
          className="m-3! @max-xl:hidden overflow-hidden rounded-lg border"
        />
      )}
    </ReactFlow>
  );
}
