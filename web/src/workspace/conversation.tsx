import { Square } from "lucide-react";
import type { ReactNode } from "react";
import { useRead, useWrite } from "../api/hooks.ts";
import { Branch, StepBadge } from "../delivery/badges.tsx";
import { EntityLink } from "../shared/links.tsx";
import { KeyedTitle } from "../shared/record-key.tsx";
import { ActorName } from "../ui/avatar.tsx";
import { Button } from "../ui/button.tsx";
import { Scroller } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Composer } from "./composer.tsx";
import { ConsentButtons, HeldWakes, heldWakes } from "./consent.tsx";
import { PauseNotice } from "./pause.tsx";
import { StateBadge } from "./state-badge.tsx";
import { Transcript } from "./transcript.tsx";
import type { Conversation } from "./types.ts";
import { Spent } from "./usage.tsx";
import { LimitLine, limitedUntil } from "./usage-limit.tsx";
import { useAgentState } from "./use-agent-state.ts";
import { useTask } from "./use-task.ts";
import { useWords } from "./words.ts";

export function ConversationPane({ conversationUuid }: { conversationUuid: string }): ReactNode {
  const t = useWords();
  return (
    <Loaded query={useRead("getConversation", { conversationUuid })}>
      {(conversation) => (
        <section aria-label={t("conversation.label")} className="flex min-h-0 flex-1 flex-col">
          <Heading conversation={conversation} />
          <Transcript conversation={conversation} />
          <Scroller data-fits-width className="flex max-h-[60%] shrink-0 flex-col gap-3 border-t p-3">
            {heldWakes(conversation).length > 0 && (
              <>
                <HeldWakes conversation={conversation} />
                <div className="flex flex-wrap justify-end gap-2">
                  <ConsentButtons conversation={conversation} />
                </div>
              </>
            )}
            {conversation.state === "paused" && <PauseNotice conversation={conversation} />}
            <Composer conversation={conversation} />
          </Scroller>
        </section>
      )}
    </Loaded>
  );
}

function Heading({ conversation }: { conversation: Conversation }): ReactNode {
  const t = useWords();
  const { uuid, agent, state, kind, entityType, entityUuid, projectUuid, title, usage, seconds, turns } = conversation;
  const task = useTask(conversation);
  const until = limitedUntil(useAgentState(agent.uuid), kind);
  const interrupt = useWrite("interruptConversation");
  return (
    <div className="shrink-0 border-b px-4 py-2">
      <div className="flex h-7 items-center gap-2">
        <ActorName actor={agent} className="font-semibold" />
        <span role="status" className="flex">
          {/* Checks and merges run no model, so their conversation counts as idle. */}
          {state === "idle" && task?.step ? <StepBadge step={task.step} /> : <StateBadge state={state} kind={kind} />}
        </span>
        {conversation.runningTurnUuid && (
          <Button
            size="sm"
            icon={Square}
            pending={interrupt.isPending}
            disabledReason={state === "stopping" && t("conversation.stopping")}
            onClick={() => interrupt.mutate({ conversationUuid: uuid })}
            className="ml-auto [&>svg]:size-3"
          >
            {t("conversation.interrupt")}
          </Button>
        )}
      </div>
      <div className="mt-0.5 flex flex-wrap items-baseline justify-between gap-x-3">
        <EntityLink type={entityType} uuid={entityUuid} projectUuid={projectUuid} className="link truncate">
          <KeyedTitle recordKey={conversation.entityKey} title={title} />
        </EntityLink>
        <Spent usage={usage} seconds={seconds} turns={turns} isRunning={Boolean(conversation.runningTurnUuid)} />
      </div>
      {task?.branch && <Branch name={task.branch} className="mt-1 text-muted" />}
      {until && <LimitLine until={until} />}
    </div>
  );
}
