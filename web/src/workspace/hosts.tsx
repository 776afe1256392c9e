import { Folder, Server } from "lucide-react";
import type { ReactNode } from "react";
import { CLIENT_NAMES, CLIENTS } from "../../../src/contract/client-names.ts";
import type { AgentState } from "./types.ts";
import { LimitLine } from "./usage-limit.tsx";

export function Place({ client, machine, directory }: Record<"client" | "machine" | "directory", string>): ReactNode {
  const known = CLIENTS.find((id) => id === client);
  return (
    <span className="flex min-w-0 flex-wrap gap-x-3 text-muted text-xs leading-5">
      <span className="flex min-w-0 items-center gap-1.5">
        <Server className="size-3.5" />
        <span className="truncate">
          {known ? CLIENT_NAMES[known] : client} · {machine}
        </span>
      </span>
      <span title={directory} className="flex min-w-0 items-center gap-1.5">
        <Folder className="size-3.5" />
        <span className="truncate font-mono">{directory}</span>
      </span>
    </span>
  );
}

export function Hosts({ hosts }: Pick<AgentState, "hosts">): ReactNode {
  return hosts.map((host) => (
    <span key={host.uuid} className="block min-w-0">
      <Place {...host} />
      {host.limit && <LimitLine {...host.limit} />}
    </span>
  ));
}
