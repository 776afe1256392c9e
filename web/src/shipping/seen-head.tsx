import { type ReactNode, useState } from "react";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Notice } from "../ui/notice.tsx";
import type { Shipment } from "./shippable.ts";
import { canShip } from "./stage.ts";
import { useWords } from "./words.ts";

export interface SeenHead {
  /** The commit that the person was first offered to ship, or has since turned to. */
  head: string | null;
  hasMoved: boolean;
  acknowledge(): void;
}

/** Its component is keyed by the idea or project, and stays mounted while the branch is worked on again. */
export function useSeenHead(shipment: Shipment | undefined): SeenHead {
  const [head, setHead] = useState<string | null>(null);
  const offered = shipment && canShip(shipment) ? shipment.head : null;
  if (offered && !head) setHead(offered);
  return { head, hasMoved: Boolean(offered && head && offered !== head), acknowledge: () => setHead(offered) };
}

export function MovedNotice({ seen, keys }: { seen: SeenHead; keys?: string }): ReactNode {
  const t = useWords();
  if (!seen.hasMoved) return null;
  return (
    <Notice tone="amber" role="alert" className="w-full">
      <div className="flex flex-wrap items-center justify-between gap-2">
        {t("moved.notice")}
        <KeyedButton size="sm" keys={keys} className="sm:-my-1" onPress={seen.acknowledge}>
          {t("moved.acknowledge")}
        </KeyedButton>
      </div>
    </Notice>
  );
}
