import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { usePages } from "../api/hooks.ts";
import type { Row } from "../api/types.ts";
import { Part } from "../settings/part.tsx";
import { useWords } from "../settings/words.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Loaded } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";

type Delivery = Row<"listWebhookDeliveries">;

const TONE = { sending: "gray", retrying: "amber", delivered: "green", failed: "red" } satisfies Record<string, Tone>;

export function DeliveryBadge({ delivery: { status, problem } }: { delivery: Delivery }): ReactNode {
  const t = useWords();
  const state = status !== "pending" ? status : problem ? "retrying" : "sending";
  return <Badge tone={TONE[state]}>{t(`webhooks.state.${state}`)}</Badge>;
}

export function DeliveryLog({ webhookUuid }: { webhookUuid: string }): ReactNode {
  const t = useWords();
  const log = usePages("listWebhookDeliveries", { webhookUuid, pageSize: 10 });
  return (
    <Part title={t("webhooks.log")}>
      <Loaded query={log}>
        {({ rows }) =>
          rows.length === 0 ? (
            <p className="text-muted">{t("webhooks.logEmpty")}</p>
          ) : (
            <ul aria-label={t("webhooks.log")}>
              {rows.map((delivery) => (
                <DeliveryItem key={delivery.uuid} delivery={delivery} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {log.hasNextPage && (
        <Button variant="ghost" size="sm" pending={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
          {t("ui:loadMore")}
        </Button>
      )}
    </Part>
  );
}

function DeliveryItem({ delivery }: { delivery: Delivery }): ReactNode {
  const t = useWords();
  const { t: inbox } = useTranslation("inbox");
  const { kind, title, itemCount, status, tries, httpStatus, problem, createdAt, nextTryAt } = delivery;
  const isSoon = nextTryAt !== null && Date.parse(nextTryAt) - Date.now() < 60_000;
  return (
    <li className="py-1">
      <div className="flex items-center gap-2">
        <span className="min-w-0 flex-1 truncate">
          {kind === "test"
            ? t("webhooks.testMessage")
            : t("webhooks.item", { kind: inbox(`kind.${kind}`), title: title ?? "" })}
        </span>
        {itemCount > 1 && (
          <span className="shrink-0 text-muted text-xs">{t("webhooks.more", { count: itemCount - 1 })}</span>
        )}
        <Time value={createdAt} className="text-muted text-xs" />
        <DeliveryBadge delivery={delivery} />
      </div>
      <p className="text-muted text-xs">
        {problem && `${t(`webhooks.problem.${problem}`, { httpStatus: httpStatus ?? "" })} `}
        {status === "failed" && kind !== "test" && t("webhooks.gaveUp", { count: tries })}
        {problem && isSoon && t("webhooks.nextTrySoon")}
        {nextTryAt && !isSoon && (
          <>
            {t("webhooks.nextTry")} <Time value={nextTryAt} />
          </>
        )}
      </p>
    </li>
  );
}
