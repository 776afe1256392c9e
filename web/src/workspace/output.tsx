import { useMutation } from "@tanstack/react-query";
import { ChevronRight, CornerDownRight, type LucideIcon, Wrench } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { showError } from "../api/hooks.ts";
import { Button } from "../ui/button.tsx";
import { Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import type { TurnOutput } from "./types.ts";
import { readEarlier, useOutput } from "./use-output.ts";
import { useWords } from "./words.ts";

const PREVIEWED_LENGTH = 1000;

/** Of JSON, which may have been cut short, the string values that mean something to a reader. */
function previewOf(text: string): string {
  const start = text.slice(0, PREVIEWED_LENGTH);
  if (!start.startsWith("{")) return start;
  const values = [...start.matchAll(/": ?"((?:[^"\\]|\\.)+)/g)].map(([, value = ""]) => value);
  return values
    .filter((value) => !/^[\da-f-]{36}$/.test(value))
    .join(" · ")
    .replace(/\\(.)/g, (_, escaped: string) => ("nrt".includes(escaped) ? " " : escaped));
}

/** All of it is plain text: it is whatever the agent has read or made up. */
export function Output({ turnUuid, isRunning }: { turnUuid: string; isRunning: boolean }): ReactNode {
  const t = useWords();
  const earlier = useMutation({ mutationFn: () => readEarlier(turnUuid), onError: showError });
  return (
    <Loaded query={useOutput(turnUuid)}>
      {({ entries, first }) => {
        const start = entries[0]?.position ?? first;
        return (
          <>
            {start > first && (
              <Button size="sm" pending={earlier.isPending} onClick={() => earlier.mutate()} className="self-center">
                {t("conversation.earlierOutput")}
              </Button>
            )}
            {start === first && first > 1 && <p className="text-muted text-xs">{t("conversation.trimmed")}</p>}
            {/* Read out as it arrives, it would drown all else. The conversation's state is announced instead. */}
            <div role="log" aria-live="off" className="flex flex-col gap-1">
              {entries.map((entry) => (
                <Entry key={entry.position} entry={entry} />
              ))}
              {entries.length === 0 && (
                <p className="text-muted">{t(isRunning ? "conversation.starting" : "conversation.silent")}</p>
              )}
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

const TEXT_LOOKS = { text: "py-1", notice: "text-muted text-xs", error: "text-red" };

const Entry = memo(function Entry({
  entry: { type, text, tool },
}: {
  entry: TurnOutput["entries"][number];
}): ReactNode {
  const t = useWords();
  if (type === "tool_call") {
    // Clients put the server's name before a tool's.
    const name = tool?.replace(/^.+(?=chorus_[a-z])/, "");
    return (
      <Folded icon={Wrench} summary={<span className="font-mono text-accent">{name}</span>} text={text} previews />
    );
  }
  if (type === "tool_result") {
    const summary = <span className="sr-only">{t("conversation.result")}</span>;
    return <Folded icon={CornerDownRight} summary={summary} text={text} previews className="pl-5" />;
  }
  return <p className={cn("whitespace-pre-wrap", TEXT_LOOKS[type])}>{text}</p>;
});

interface FoldedProps {
  icon?: LucideIcon;
  summary: ReactNode;
  text: string;
  /** Shows the start of the text on that line. */
  previews?: boolean;
  className?: string;
  /** Above the text, once it is unfolded. */
  children?: ReactNode;
}

/** One line, which unfolds into a text. */
export function Folded({ icon, summary, text, previews, className, children }: FoldedProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const Icon = icon ?? ChevronRight;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)} className={cn("text-xs", className)}>
      <summary className="-mx-1 flex items-center gap-1.5 rounded px-1 py-0.5 text-muted hover:bg-subtle">
        <Icon className={cn("size-3.5", isOpen && !icon && "rotate-90")} />
        <span className="max-w-[75%] shrink-0 truncate font-medium">{summary}</span>
        {previews && <span className="truncate font-mono">{previewOf(text)}</span>}
      </summary>
      {isOpen && (
        <div className="mt-1 mb-1.5 flex flex-col gap-1">
          {children}
          <pre className="whitespace-pre-wrap rounded-md bg-subtle p-2 font-mono">{text}</pre>
        </div>
      )}
    </details>
  );
}
