import { CircleQuestionMark, Hand, Import, ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { HumanReason } from "../../../src/contract/vocabulary.ts";
import { Badge } from "../ui/badge.tsx";
import { Notice } from "../ui/notice.tsx";

export function SelfVerifiedBadge({ of = "task" }: { of?: "task" | "idea" }): ReactNode {
  const { t } = useTranslation("tasks");
  return (
    <Badge tone="amber" icon={ShieldAlert} title={t(`card.selfVerifiedHint.${of}`)}>
      {t("card.selfVerified")}
    </Badge>
  );
}

/** For a task that arrived as done. */
export function ImportedBadge(): ReactNode {
  const { t } = useTranslation("tasks");
  return (
    <Badge icon={Import} title={t("card.importedHint")}>
      {t("card.imported")}
    </Badge>
  );
}

export function NeedsHumanBadge({ reason }: { reason: HumanReason }): ReactNode {
  const { t } = useTranslation("tasks");
  if (reason === "question")
    return (
      <Badge tone="blue" icon={CircleQuestionMark} title={t("human.question")}>
        {t("human.questionBadge")}
      </Badge>
    );
  return (
    <Badge tone="red" icon={Hand} title={t(`human.${reason}`)}>
      {t("human.badge")}
    </Badge>
  );
}

/** A question has its `QuestionBox` instead. */
export function NeedsHumanNotice({ reason }: { reason: HumanReason }): ReactNode {
  const { t } = useTranslation("tasks");
  if (reason === "question") return null;
  return (
    <Notice tone="amber" icon={Hand}>
      <p className="font-medium">{t(`human.${reason}`)}</p>
      <p>{t(reason === "checks_weakened" ? "human.weakenedRemedy" : "human.remedy")}</p>
    </Notice>
  );
}
