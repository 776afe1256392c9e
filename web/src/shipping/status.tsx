import { ArrowRight, GitPullRequest, RefreshCw, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import { Branch } from "../delivery/badges.tsx";
import { ExternalLink } from "../shared/links.tsx";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { Objections } from "./objections.tsx";
import { ObstacleText } from "./obstacle.tsx";
import type { Delivery } from "./shippable.ts";
import { type Stage, stageOf } from "./stage.ts";
import { baseName, useWords } from "./words.ts";

/** The stages from which only a daemon takes a branch on. */
const DAEMONS_TURN: Stage[] = ["trial", "ready", "set_aside", "shipping", "objected"];

/** Where the branch is on its way, in a sentence. */
export function StageText({ delivery }: { delivery: Delivery }): ReactNode {
  const t = useWords();
  const { how, shippedAt } = delivery;
  return (
    <p className="min-w-0">
      {t(`about.${how === "pull_request" ? "opening" : stageOf(delivery)}`, { base: baseName(delivery) })}{" "}
      {shippedAt && <Time value={shippedAt} className="text-muted" />}
    </p>
  );
}

export function Route({ delivery: { branch, base, head, pullRequestUrl } }: { delivery: Delivery }): ReactNode {
  const t = useWords();
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        {branch && <Branch name={branch} />}
        {base && (
          <span className="flex min-w-0 items-center gap-2">
            <ArrowRight role="img" aria-label={t("into")} className="size-3.5 text-muted" />
            <Branch name={base} />
          </span>
        )}
        {head && (
          <code title={head} className="ml-auto text-muted text-xs">
            {head.slice(0, 10)}
          </code>
        )}
      </div>
      {pullRequestUrl && (
        <p className="flex items-center gap-1 text-xs">
          <GitPullRequest className="size-3.5 text-muted" />
          <ExternalLink href={pullRequestUrl} className="link truncate">
            {pullRequestUrl}
          </ExternalLink>
        </p>
      )}
    </div>
  );
}

/** What holds the branch up. */
export function Obstacles({ delivery }: { delivery: Delivery }): ReactNode {
  const t = useWords();
  const { obstacle, isTrialDue, hasDaemon, objections } = delivery;
  return (
    <>
      {obstacle && (
        <Notice tone="red">
          <ObstacleText obstacle={obstacle} />
        </Notice>
      )}
      {isTrialDue && <Notice icon={RefreshCw}>{t("trialDue", { base: baseName(delivery) })}</Notice>}
      {!hasDaemon && DAEMONS_TURN.includes(stageOf(delivery)) && (
        <Notice tone="amber" icon={Unplug}>
          {t("noDaemon")}
        </Notice>
      )}
      <Objections objections={objections} />
    </>
  );
}
