import { Folder, Server } from "lucide-react";
import type { ReactNode } from "react";
import { CLIENT_NAMES, CLIENTS } from "../../../src/contract/client-names.ts";
import { MODEL_KINDS } from "../../../src/contract/delivery.ts";
import type { AgentState } from "./types.ts";
import { LimitLine } from "./usage-limit.tsx";
import { useWords } from "./words.ts";

type Host = AgentState["hosts"][number];

export function Place({
  client,
  model,
  machine,
  directory,
}: Pick<Host, "client" | "model" | "machine" | "directory">): ReactNode {
  const known = CLIENTS.find((id) => id === client);
  return (
    <span className="flex min-w-0 flex-wrap gap-x-3 text-muted text-xs leading-5">
      <span className="flex min-w-0 items-center gap-1.5">
        <Server className="size-3.5" />
        <span className="truncate">
          {[known ? CLIENT_NAMES[known] : client, model, machine].filter(Boolean).join(" · ")}
        </span>
      </span>
      <span title={directory} className="flex min-w-0 items-center gap-1.5">
        <Folder className="size-3.5" />
        <span className="truncate font-mono">{directory}</span>
      </span>
    </span>
  );
}

/** Says nothing of a host that does every kind of work as the first choice. */
function Duties({ kinds, standsInFor }: Host): ReactNode {
  const t = useWords();
  const own = MODEL_KINDS.filter((kind) => kinds?.includes(kind) ?? kind === "conversation");
  const isPlain = standsInFor.length === 0 && (!kinds || own.length === MODEL_KINDS.length);
  const duties = own.map((kind) => t(`duty.${standsInFor.includes(kind) ? "standIn" : "first"}.${kind}`));
  return !isPlain && <span className="block pl-5 text-muted text-xs leading-5">{duties.join(" · ")}</span>;
}

export function Hosts({ hosts }: Pick<AgentState, "hosts">): ReactNode {
  return hosts.map((host) => (
    <span key={host.uuid} className="block min-w-0">
      <Place {...host} />
      <Duties {...host} />
      {host.limit && <LimitLine {...host.limit} />}
    </span>
  ));
}
