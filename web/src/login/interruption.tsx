import type { ReactNode } from "react";
import { pageOwner } from "../api/owner.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { useWords } from "./words.ts";

/** Why a tab that showed someone asks for a sign-in. `successor` names whoever has signed in beside it. */
export function Interruption({ successor, next }: { successor: string | undefined; next: string }): ReactNode {
  const t = useWords();
  const owner = pageOwner()?.name;
  if (!owner) return null;
  return (
    <Notice tone="amber" role="status" className="w-full">
      <p>{successor ? t("interruption.replaced", { owner, successor }) : t("interruption.ended", { owner })}</p>
      <p className="mt-1">{t("interruption.kept", { owner })}</p>
      {successor && (
        <Button className="mt-2 mb-1 max-w-full" onClick={() => location.replace(next)}>
          <span className="truncate">{t("interruption.continue", { successor })}</span>
        </Button>
      )}
    </Notice>
  );
}
