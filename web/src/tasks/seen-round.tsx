import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Notice } from "../ui/notice.tsx";
import type { Task } from "./types.ts";

interface SeenRound {
  /** The number of a round that arrived after the person began to read, and that they have not turned to yet. */
  unseen: number | undefined;
  acknowledge(): void;
}

/** Its component is keyed by the task. A first submission replaces nothing that was read, so it counts as seen. */
export function useSeenRound(task: Task | undefined): SeenRound {
  const [seen, setSeen] = useState(0);
  const round = task?.round ?? 0;
  if (seen === 0 && round > 0) setSeen(round);
  return {
    unseen: seen > 0 && round > seen && task?.actions?.includes("verify") ? round : undefined,
    acknowledge: () => setSeen(round),
  };
}

export function NewRoundNotice({ unseen, acknowledge, keys }: SeenRound & { keys?: string }): ReactNode {
  const { t } = useTranslation("tasks");
  if (!unseen) return null;
  return (
    <Notice tone="amber" role="alert" className="w-full">
      <div className="flex flex-wrap items-center justify-between gap-2">
        {t("review.newRound", { number: unseen })}
        <KeyedButton size="sm" keys={keys} className="sm:-my-1" onPress={acknowledge}>
          {t("review.readRound", { number: unseen })}
        </KeyedButton>
      </div>
    </Notice>
  );
}
