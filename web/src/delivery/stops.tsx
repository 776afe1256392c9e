import { Hand } from "lucide-react";
import type { ReactNode } from "react";
import type { Stop } from "../../../src/contract/delivery.ts";
import type { Mandate } from "../../../src/contract/host-protocol.ts";
import { useRead } from "../api/hooks.ts";
import { Notice } from "../ui/notice.tsx";
import { useWords } from "./words.ts";

interface StopsProps {
  ideaUuid: string;
  mandate: Mandate;
  className?: string;
}

/** Where a run that is meant to go unattended will wait for a person. */
export function Stops({ ideaUuid, ...props }: StopsProps): ReactNode {
  return <StopList {...props} stops={useRead("getIdeaStops", { ideaUuid }).data?.[props.mandate] ?? []} />;
}

export function StopList({ stops, mandate, className }: Omit<StopsProps, "ideaUuid"> & { stops: Stop[] }): ReactNode {
  const t = useWords();
  return (
    stops.length > 0 && (
      <Notice tone="amber" icon={Hand} className={className}>
        <p className="font-medium">{t(`stops.${mandate}`)}</p>
        <ul className="list-disc pl-4">
          {stops.map((stop) => (
            <li key={stop}>{t(`stops.${stop}`)}</li>
          ))}
        </ul>
      </Notice>
    )
  );
}
