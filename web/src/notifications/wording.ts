import "./words.ts";
import "../delivery/words.ts";
import { t } from "i18next";
import type { WaitReason } from "../../../src/contract/delivery.ts";
import { type HumanReason, TARGET_TYPES, type TaskStatus } from "../../../src/contract/vocabulary.ts";
import type { Result } from "../api/types.ts";
import { commentHref } from "../shared/comment-address.ts";

export type Notification = Result<"listNotifications">["notifications"][number];

interface Wording {
  sentence: string;
  /** What someone wrote, or why it happened. */
  note?: string | null;
}

/** The server's `message` is English, so the words are put together here. */
export function wordingOf(notification: Notification): Wording {
  const { action, actorName: actor, entityTitle: title, detail } = notification;
  switch (action) {
    case "task_status_changed":
      return {
        sentence: t(`notifications:sentence.${action}`, {
          actor,
          title,
          status: t(`shared:taskStatus.${detail as TaskStatus}`),
        }),
      };
    case "idea_claimed":
      return {
        sentence:
          detail && detail !== actor
            ? t("notifications:sentence.idea_assigned", { actor, title, holder: detail })
            : t("notifications:sentence.idea_claimed", { actor, title }),
      };
    case "task_submitted_for_verify":
      return {
        sentence: t(`notifications:sentence.${action}`, { actor, title }),
        note: detail && t(`delivery:waits.${detail as WaitReason}`),
      };
    case "task_needs_human":
      return {
        sentence: t(`notifications:sentence.${action}`, { title }),
        note: t(`notifications:humanReason.${detail as HumanReason}`),
      };
    default:
      return { sentence: t(`notifications:sentence.${action}`, { actor, title }), note: detail };
  }
}

export function pathOf({ entityType, entityUuid, projectUuid, commentUuid }: Notification): string {
  const type = TARGET_TYPES.find((known) => known === entityType);
  // The only other subject is an agent.
  return type && projectUuid ? commentHref(type, entityUuid, projectUuid, commentUuid) : "/settings";
}
