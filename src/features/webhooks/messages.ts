import { inboxKey } from "../../contract/inbox-key.ts";
import { maskAndClip } from "../../contract/masking/mask.ts";
import { withoutMentionMarkup } from "../../contract/mention-markup.ts";
import type { InboxItem } from "../inbox/inbox.ts";

/** What a webhook says of an item, whatever its format. */

const QUESTION_LENGTH = 1000;
const NAME_LENGTH = 256;

export function inboxUrl(origin: string): string {
  return `${origin}/inbox`;
}

/** The fields that leave the server. They go to another's service, so what looks like a secret in them is masked. */
export function presentItem(item: InboxItem, origin: string) {
  const { kind, entityType, entityUuid, projectUuid, since, reason, explanation, others, question } = item;
  const agentName = item.agentName ?? question?.askedBy.name;
  return {
    kind,
    title: maskAndClip(item.title, NAME_LENGTH),
    url: `${inboxUrl(origin)}/${inboxKey(item)}`,
    entityType,
    entityUuid,
    entityKey: item.entityKey,
    projectUuid,
    projectName: maskAndClip(item.projectName, NAME_LENGTH),
    since,
    agentName: agentName ? maskAndClip(agentName, NAME_LENGTH) : null,
    reason,
    explanation,
    others,
    question: question && {
      text: maskAndClip(withoutMentionMarkup(question.text), QUESTION_LENGTH),
      options: question.options,
    },
  };
}

export type SentItem = ReturnType<typeof presentItem>;

export interface Message {
  /** None in a test. */
  items: SentItem[];
  inboxUrl: string;
}
