import { t } from "i18next";
import type { ReactNode } from "react";
import { cn, hueOf } from "../ui/style.ts";
import { usePresence } from "./presence.ts";

const NAMES_SHOWN = 3;

/** Draws over its nearest positioned ancestor. `inset` keeps the names inside one that clips or fills the screen. */
export function PresenceOutline({ uuid, inset }: { uuid: string; inset?: boolean }): ReactNode {
  const present = usePresence(uuid);
  const lead = present.find(({ action }) => action === "mutate") ?? present[0];
  if (!lead) return null;

  return (
    <span
      data-presence={lead.action}
      style={hueOf(lead.agentName)}
      className={cn(
        "pointer-events-none absolute inset-0 z-10 animate-appear rounded-[inherit] border-2 border-[oklch(0.65_0.15_var(--hue))]",
        lead.action === "view" && "border-dashed",
      )}
    >
      <span
        className={cn(
          "absolute right-2 flex max-w-[90%] gap-1 font-medium text-[11px] leading-4",
          inset ? "bottom-1" : "-top-2.5",
        )}
      >
        {present.slice(0, NAMES_SHOWN).map(({ agentUuid, agentName, action }) => (
          <span key={agentUuid} style={hueOf(agentName)} className="tinted truncate rounded px-1.5">
            {agentName}
            <span className="sr-only"> {t(`shared:presence.${action}`)}</span>
          </span>
        ))}
        {present.length > NAMES_SHOWN && (
          <span className="rounded bg-subtle px-1 text-fg">+{present.length - NAMES_SHOWN}</span>
        )}
      </span>
    </span>
  );
}
