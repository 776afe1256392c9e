import { t } from "i18next";
import { confirm } from "../ui/prompts.tsx";
import { PendingSummary } from "./line-comments.tsx";
import type { Reviewed } from "./pending.ts";

/** A decision that no worker follows up does not pass over the person's line comments without asking. */
export function askAboutComments(
  decision: "verify" | "drag" | "ship",
  reviewed: Reviewed,
  onSubmit: () => unknown,
): void {
  confirm({
    title: t(`review:despite.${decision}.title`),
    description: t(`review:despite.${decision}.hint`),
    children: <PendingSummary reviewed={reviewed} />,
    action: t(`review:despite.${decision}.action`),
    danger: decision === "ship",
    onSubmit,
  });
}
