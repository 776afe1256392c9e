import { Panel, useReactFlow } from "@xyflow/react";
import { ChevronLeft, ChevronRight, Maximize, Minus, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "../ui/button.tsx";
import type { GraphNode } from "./nodes.ts";
import { useWords } from "./words.ts";

const BAR = "card m-3! flex items-center p-0.5";

export function ZoomBar({ isEditable }: { isEditable: boolean }): ReactNode {
  const t = useWords();
  const { zoomIn, zoomOut, fitView } = useReactFlow();
  return (
    <Panel position="bottom-left" className={BAR}>
      <IconButton icon={Minus} label={t("zoomOut")} onClick={() => zoomOut()} />
      <IconButton icon={Plus} label={t("zoomIn")} onClick={() => zoomIn()} />
      <IconButton icon={Maximize} label={t("fit")} onClick={() => fitView({ maxZoom: 1 })} />
      {isEditable && <p className="@5xl:block hidden px-2 text-muted text-xs">{t("shared:graphEditHint")}</p>}
    </Panel>
  );
}

/** Names the critical path, and walks along it, since in a large graph it is longer than the screen. */
export function PathBar({ path }: { path: GraphNode[] }): ReactNode {
  const t = useWords();
  const { fitView } = useReactFlow();
  const [at, setAt] = useState(0);
  const hours = path.reduce((sum, { storyPoints }) => sum + (storyPoints ?? 0), 0);

  function step(by: number): void {
    const next = (at + by + path.length) % path.length;
    setAt(next);
    fitView({ nodes: path.slice(next, next + 1).map(({ uuid }) => ({ id: uuid })), maxZoom: 1 });
  }

  return (
    <Panel position="top-left" className={BAR}>
      <p title={t("criticalPathHint")} className="flex items-center gap-2 px-2 font-medium text-xs">
        <span className="h-0.75 w-4 rounded bg-accent" />
        {t("criticalPath", { count: path.length })}
        {hours > 0 && <span className="font-normal text-muted">{t("shared:hours", { hours })}</span>}
      </p>
      <IconButton icon={ChevronLeft} label={t("previous")} onClick={() => step(-1)} />
      <IconButton icon={ChevronRight} label={t("next")} onClick={() => step(1)} />
    </Panel>
  );
}
