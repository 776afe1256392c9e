import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { useWrite } from "../api/hooks.ts";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { Notice } from "../ui/notice.tsx";
import type { Conversation, DecisionProps } from "./types.ts";
import { WakeList } from "./wake-list.tsx";
import { useWords } from "./words.ts";

/** Other people's wakes, which wait for the agent's owner. */
export function heldWakes({ waiting }: Conversation): Conversation["waiting"] {
  return waiting.filter(({ needsConsent }) => needsConsent);
}

export function HeldWakes({ conversation }: { conversation: Conversation }): ReactNode {
  const t = useWords();
  return (
    <>
      <Notice tone="blue">
        {t("consent.why", { name: conversation.agent.name })} {t("consent.always")}
      </Notice>
      <WakeList wakes={heldWakes(conversation)} />
    </>
  );
}

/** They decide the wakes on screen, and none that has arrived since. */
export function ConsentButtons({ conversation, hasKeys, onDecided }: DecisionProps): ReactNode {
  const t = useWords();
  const allow = useWrite("allowWakes", { onDone: () => onDecided?.() });
  const decline = useWrite("dismissWakes", { onDone: () => onDecided?.() });
  const shown = { conversationUuid: conversation.uuid, wakeUuids: heldWakes(conversation).map(({ uuid }) => uuid) };
  return (
    <>
      <KeyedButton
        icon={X}
        keys={hasKeys ? "d" : undefined}
        pending={decline.isPending}
        onPress={() => decline.mutate(shown)}
      >
        {t("consent.decline")}
      </KeyedButton>
      <KeyedButton
        variant="primary"
        icon={Check}
        keys={hasKeys ? "a" : undefined}
        pending={allow.isPending}
        onPress={() => allow.mutate(shown)}
      >
        {t("consent.allow")}
      </KeyedButton>
    </>
  );
}
