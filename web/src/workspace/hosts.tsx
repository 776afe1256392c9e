import { Folder, Server, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { CopyBox } from "../onboarding/copy-box.tsx";
import { Empty } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import type { AgentState } from "./types.ts";
import { useWords } from "./words.ts";

const CLIENT_NAMES = new Map([
  ["claude-code", "Claude Code"],
  ["codex", "Codex"],
  ["opencode", "OpenCode"],
  ["openclaw", "OpenClaw"],
  ["hermes", "Hermes"],
]);

export function Place({ client, machine, directory }: Record<"client" | "machine" | "directory", string>): ReactNode {
  return (
    <span className="flex min-w-0 flex-wrap gap-x-3 text-muted text-xs leading-5">
      <span className="flex min-w-0 items-center gap-1.5">
        <Server className="size-3.5" />
        <span className="truncate">
          {CLIENT_NAMES.get(client) ?? client} · {machine}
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
  return hosts.map((host) => <Place key={host.uuid} {...host} />);
}

export function StartHint({ className }: { className?: string }): ReactNode {
  const t = useWords();
  return (
    <div className={cn("mx-auto w-full max-w-md px-4 pb-8", className)}>
      <Empty icon={Unplug} title={t("start.title")} hint={t("start.hint")} className="px-0 pt-8 pb-5" />
      <CopyBox
        label={t("start.label")}
        copyLabel={t("start.copy")}
        hint={t("start.key")}
        text={`chorus login --url ${location.origin}\nchorus daemon`}
      />
    </div>
  );
}
