import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { Hand } from "lucide-react";
import { memo, type ReactNode } from "react";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { TASK_LOOKS } from "../shared/badges.tsx";
import { RecordKey } from "../shared/record-key.tsx";
import { TONES, type Tone } from "../ui/badge.tsx";
import { cn } from "../ui/style.ts";
import type { GraphNode } from "./nodes.ts";
import { useWords } from "./words.ts";

export type TaskFlowNode = Node<{ task: GraphNode; isCritical: boolean; isOpen: boolean }, "task">;

export function toneOf({ status }: GraphNode): Tone {
  return status ? TASK_LOOKS[status].tone : "gray";
}

/** The canvas handles the click, which a key on the button also causes. */
export const TaskNode = memo(function TaskNode({
  data: { task, isCritical, isOpen },
  isConnectable,
}: NodeProps<TaskFlowNode>): ReactNode {
  const t = useWords();
  const { uuid, key, title, status, storyPoints, needsHuman } = task;
  const tone = toneOf(task);
  const Icon = status && TASK_LOOKS[status].icon;
  return (
    <>
      <button
        type="button"
        title={title}
        data-critical={isCritical || undefined}
        aria-description={isCritical ? t("onCriticalPath") : undefined}
        aria-current={isOpen || undefined}
        className={cn(
          "relative flex size-full flex-col justify-between rounded-lg border border-line-strong px-2.5 py-1.5 text-left",
          tone === "gray" ? "bg-raised text-muted" : TONES[tone],
          isCritical && "border-accent ring-1 ring-accent",
          isOpen && "outline-2 outline-fg outline-offset-2",
        )}
      >
        <span className="line-clamp-2 font-medium text-fg leading-[18px]">{title}</span>
        <span className="flex w-full items-center gap-1 text-xs">
          <RecordKey value={key} className="mr-1 text-inherit" />
          {Icon && <Icon className="size-3" />}
          <span className="truncate">{status && t(`shared:taskStatus.${status}`)}</span>
          {needsHuman && <Hand role="img" aria-label={t("needsHuman")} className="size-3 text-red" />}
          {storyPoints != null && <span className="ml-auto shrink-0">{t("shared:hours", { hours: storyPoints })}</span>}
        </span>
        <PresenceOutline uuid={task.presenceKey ?? uuid} />
      </button>
      <Handle type="target" position={Position.Left} isConnectable={isConnectable} isConnectableStart={false} />
      <Handle type="source" position={Position.Right} isConnectable={isConnectable} />
    </>
  );
});
