import type { InboxKind } from "./vocabulary.ts";

interface Keyed {
  kind: InboxKind;
  entityUuid: string;
  conversationUuid?: string | null;
}

export function isAboutShipping({ kind }: Pick<Keyed, "kind">): boolean {
  return kind === "ready_to_ship" || kind === "fix_pull_request";
}

/** Names an item in the Inbox's address. One entity can have an item of its own, one for its branch and one for each agent. */
export function inboxKey(item: Keyed): string {
  const { kind, entityUuid, conversationUuid } = item;
  return conversationUuid || isAboutShipping(item) ? `${kind}.${conversationUuid ?? entityUuid}` : entityUuid;
}
