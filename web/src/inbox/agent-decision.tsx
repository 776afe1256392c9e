import type { ReactNode } from "react";
import { useRead } from "../api/hooks.ts";
import { ActorName } from "../ui/avatar.tsx";
import { PageBody } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Composer } from "../workspace/composer.tsx";
import { ConsentButtons, HeldWakes, heldWakes } from "../workspace/consent.tsx";
import { PauseNotice } from "../workspace/pause.tsx";
import { Transcript } from "../workspace/transcript.tsx";
import type { DecisionProps } from "../workspace/types.ts";
import { Spent } from "../workspace/usage.tsx";

interface AgentDecisionProps {
  conversationUuid: string;
  /** Whether a colleague's wake waits. Otherwise the agent has stopped. */
  isConsent: boolean;
  onDecided(): void;
}

export function AgentDecision({ conversationUuid, isConsent, onDecided }: AgentDecisionProps): ReactNode {
  const Decision = isConsent ? Consent : Stop;
  return (
    <Loaded query={useRead("getConversation", { conversationUuid })}>
      {(conversation) => <Decision conversation={conversation} hasKeys standsForOthers onDecided={onDecided} />}
    </Loaded>
  );
}

function Stop(props: DecisionProps): ReactNode {
  const { conversation } = props;
  const { agent, usage, seconds, turns } = conversation;
  return (
    <>
      <div className="flex shrink-0 flex-col gap-3 border-b p-4 md:px-6">
        <div className="flex flex-wrap items-center justify-between gap-x-3">
          <ActorName actor={agent} className="font-medium" />
          <Spent usage={usage} seconds={seconds} turns={turns} />
        </div>
        <PauseNotice {...props} />
      </div>
      <Transcript conversation={conversation} />
      <div className="shrink-0 border-t px-4 py-3 md:px-6">
        <Composer {...props} />
      </div>
    </>
  );
}

function Consent(props: DecisionProps): ReactNode {
  const { conversation } = props;
  return (
    heldWakes(conversation).length > 0 && (
      <>
        <PageBody width="narrow" className="flex flex-col gap-4">
          <ActorName actor={conversation.agent} className="font-medium" />
          <HeldWakes conversation={conversation} />
        </PageBody>
        <div className="flex shrink-0 flex-wrap justify-end gap-2 border-t px-4 py-3 md:px-6">
          <ConsentButtons {...props} />
        </div>
      </>
    )
  );
}
