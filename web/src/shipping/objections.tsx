import { CircleX, MessageSquareWarning } from "lucide-react";
import type { ReactNode } from "react";
import type { Objection } from "../../../src/contract/shipping.ts";
import { ExternalLink } from "../shared/links.tsx";
import { Fold } from "../ui/fold.tsx";
import { useWords } from "./words.ts";

const ICONS = { changes_requested: MessageSquareWarning, ci_failed: CircleX };

/** Plain text, since anyone who can comment on the forge may have written it. */
export function Objections({ objections }: { objections: Objection[] }): ReactNode {
  const t = useWords();
  if (objections.length === 0) return null;
  return (
    <ul aria-label={t("objections.label")} className="divide-y rounded-lg border">
      {objections.map(({ id, kind, source, text, url }) => {
        const Icon = ICONS[kind];
        return (
          <li key={id} className="flex flex-col gap-1.5 px-3 py-2">
            <div className="flex items-start gap-2">
              <Icon className="mt-0.5 text-red" />
              <span className="min-w-0 flex-1 font-medium">{t(`objections.${kind}`, { source })}</span>
              {url && (
                <ExternalLink href={url} className="link shrink-0 text-xs leading-5">
                  {t("objections.open")}
                </ExternalLink>
              )}
            </div>
            {text && (
              <Fold>
                <p className="whitespace-pre-wrap">{text}</p>
              </Fold>
            )}
          </li>
        );
      })}
    </ul>
  );
}
