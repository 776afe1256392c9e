import type { ReactNode } from "react";
import { PresenceOutline } from "../live/presence-outline.tsx";
import { useAddress } from "./address.ts";

interface BesideRowProps {
  type: "task" | "document";
  uuid: string;
  children: ReactNode;
}

/** A row of a list, which opens its record beside the idea. */
export function BesideRow({ type, uuid, children }: BesideRowProps): ReactNode {
  const address = useAddress();
  return (
    <li className="first:rounded-t-lg last:rounded-b-lg">
      <button
        type="button"
        aria-current={uuid === address[type] || undefined}
        onClick={() => address.openBeside({ [type]: uuid })}
        className="relative flex w-full items-center gap-2 rounded-[inherit] px-3 py-2 text-left hover:bg-subtle aria-[current]:bg-subtle"
      >
        {children}
        <PresenceOutline uuid={uuid} />
      </button>
    </li>
  );
}
