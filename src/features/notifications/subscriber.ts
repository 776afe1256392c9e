import type { ChorusEvent } from "../../contract/events.ts";
import type { Caller } from "../../core/caller.ts";
import { applyRule, handledBy } from "../../core/events.ts";
import { openingOf } from "../../core/mention-syntax.ts";
import type { Subscriber } from "../../core/transaction.ts";
import { putOff } from "./due-notices.ts";
import { NOTICES, type Notice, type NoticeOn, SETTLES } from "./rules.ts";
import { send } from "./sending.ts";
import { forgetDeleted, settle } from "./settling.ts";

function noticesOf(events: readonly ChorusEvent[], actor: Caller): NoticeOn[] {
  const comment = events.find((event) => event.type === "comment.added");
  return events.filter(handledBy(NOTICES)).flatMap((event) =>
    [applyRule<Notice | Notice[], typeof event.type>(NOTICES, event, actor) ?? []].flat().map((notice) => ({
      ...notice,
      subject: event.subject,
      detail: notice.quotesComment && comment ? openingOf(comment.content) : notice.detail,
    })),
  );
}

export const notifier: Subscriber = {
  async handle(context, events) {
    const { caller } = context;
    const settled = events
      .filter(handledBy(SETTLES))
      .flatMap((event) => (applyRule(SETTLES, event, caller) ?? []).map((kind) => ({ kind, subject: event.subject })));
    // What this call settles is older than what it sends.
    await settle(context, settled);
    await send(context, await putOff(context, events, noticesOf(events, caller)));
    await forgetDeleted(context, events);
  },
};
