import { ChevronRight, Hourglass, Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { runsModel } from "../../../src/contract/delivery.ts";
import { usePages } from "../api/hooks.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Scroller } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { cn } from "../ui/style.ts";
import { formatClock, Time } from "../ui/time.tsx";
import { Place } from "./hosts.tsx";
import { Folded, Output } from "./output.tsx";
import type { Conversation, Turn } from "./types.ts";
import { Spent } from "./usage.tsx";
import { WakeList } from "./wake-list.tsx";
import { useWords } from "./words.ts";

/** Every other reason is a failure. */
const REASON_TONES: Partial<Record<NonNullable<Turn["reason"]>, Tone>> = {
  person: "amber",
  token_budget: "amber",
  idea_budget: "amber",
  usage_limit: "gray",
  not_needed: "gray",
};

/** Oldest first. Its reversed column keeps the end in view, unless the person has scrolled away from it. */
export function Transcript({ conversation }: { conversation: Conversation }): ReactNode {
  const t = useWords();
  const { uuid, agent, state, waitsFor, waiting } = conversation;
  const query = usePages("listTurns", { conversationUuid: uuid, pageSize: 10 });
  const queued = waiting.filter(({ needsConsent }) => !needsConsent);
  return (
    <Scroller
      data-fits-width
      role="region"
      aria-label={t("conversation.transcript")}
      className="@container flex min-h-0 flex-1 flex-col-reverse"
    >
      <div className="mb-auto divide-y">
        {query.hasNextPage && (
          <div className="p-1.5 text-center">
            <Button variant="ghost" size="sm" pending={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
              {t("conversation.earlierTurns")}
            </Button>
          </div>
        )}
        <Loaded query={query}>
          {({ rows }) =>
            rows.map((turn, age) => <TurnItem key={turn.uuid} turn={turn} isLatest={age === 0} />).reverse()
          }
        </Loaded>
        {queued.length > 0 && (
          <div className="flex flex-col gap-2 px-4 py-3 @2xl:px-6">
            <h3 className="font-medium text-muted text-xs">{t("conversation.next")}</h3>
            <WakeList wakes={queued} />
            {waitsFor && state !== "paused" && (
              <Notice icon={waitsFor === "host" ? Unplug : Hourglass}>
                {t(`waitsFor.${waitsFor}`, { name: agent.name })}
              </Notice>
            )}
          </div>
        )}
      </div>
    </Scroller>
  );
}

/** A turn that was the latest while on screen stays open. */
function TurnItem({ turn, isLatest }: { turn: Turn; isLatest: boolean }): ReactNode {
  const t = useWords();
  const { number, kind, status, reason, error, wakes, prompt, usage, seconds, startedAt, heldUntil, continued } = turn;
  const [isOpen, setOpen] = useState(isLatest);
  const isRunning = status === "running";
  const tone = continued ? "gray" : (reason && REASON_TONES[reason]) || "red";
  const title = t("turn.title", { number });
  return (
    <article aria-label={title}>
      <h3 className={cn("z-10 bg-canvas", isOpen && "sticky top-0 border-b")}>
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="flex min-h-8 w-full flex-wrap items-center gap-x-2 py-1 pr-4 pl-3.5 @2xl:pr-6 @2xl:pl-5.5 text-xs -outline-offset-2"
        >
          <ChevronRight className={cn("size-3.5 text-muted transition-transform", isOpen && "rotate-90")} />
          <span className="font-semibold">{title}</span>
          {kind !== "conversation" && <span className="font-medium">{t(`turn.kind.${kind}`)}</span>}
          {isRunning && <Badge tone="blue">{t("turn.running")}</Badge>}
          {!isRunning && reason && <Badge tone={tone}>{t(continued ? "turn.continued" : `turn.${reason}`)}</Badge>}
          {!isRunning && !reason && <Time value={startedAt} className="text-muted" />}
          <Spent
            usage={runsModel(kind) ? usage : undefined}
            seconds={seconds}
            isRunning={isRunning}
            className="ml-auto"
          />
        </button>
      </h3>
      {isOpen && (
        <div className="flex flex-col gap-3 px-4 py-3 @2xl:px-6">
          <WakeList wakes={wakes} />
          {runsModel(kind) ? (
            <Folded summary={t("conversation.prompt")} text={prompt}>
              <Place {...turn} />
              <p className="text-muted text-xs">{t("shared:cost.parts", { ...usage })}</p>
            </Folded>
          ) : (
            <Place {...turn} />
          )}
          <Output turnUuid={turn.uuid} isRunning={isRunning} />
          {(error || heldUntil || continued) && (
            <Notice tone={tone} className="whitespace-pre-wrap">
              {heldUntil && <p>{t("turn.held", { time: formatClock(heldUntil) })}</p>}
              {continued && <p>{t("turn.continuedHint")}</p>}
              {error}
            </Notice>
          )}
        </div>
      )}
    </article>
  );
}
