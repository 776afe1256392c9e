import { useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { hasCode } from "../api/client.ts";
import { inboxKey } from "../api/hooks.ts";
import { ExternalLink, entityPath } from "../shared/links.tsx";
import { ObstacleText } from "./obstacle.tsx";
import { forgetOrder, type Order } from "./orders.ts";
import { type Delivery, useDelivery } from "./shippable.ts";
import { stageOf } from "./stage.ts";
import { tell } from "./tell.ts";
import { baseName, useWords } from "./words.ts";

const GOOD_NEWS_MS = 15_000;
const UNTIL_CLOSED = Number.POSITIVE_INFINITY;

function pathOf({ entityType, entityUuid, projectUuid }: Order, delivery: Delivery): string {
  if (stageOf(delivery) === "ready") return `/inbox/${inboxKey({ kind: "ready_to_ship", entityUuid })}`;
  return entityType === "idea" ? entityPath("idea", entityUuid, projectUuid) : `/projects/${projectUuid}/dashboard`;
}

/** Says how an order ended, once it has. */
export default function Outcome({ order }: { order: Order }): ReactNode {
  const t = useWords();
  const router = useRouter();
  const { data, error, isStale } = useDelivery(order);
  // A stale entry may be from before the order.
  const ended = data && !isStale && data.state !== "shipping" ? data : undefined;
  const isGone = hasCode(error, "NOT_FOUND");

  const announce = useEffectEvent((delivery: Delivery) => {
    const { state, obstacle, pullRequestUrl, branch } = delivery;
    const base = baseName(delivery);
    const { title, how } = order;
    const stage = stageOf(delivery);
    if (state === "shipped")
      return tell(order, "success", t("outcome.shipped", { title }), {
        description: t(how === "merge" ? "outcome.merged" : "about.shipped", { base }),
        duration: GOOD_NEWS_MS,
      });
    if (state === "pull_request" && how === "pull_request" && !obstacle)
      return tell(order, "success", t(pullRequestUrl ? "outcome.opened" : "outcome.pushed", { title }), {
        description: pullRequestUrl ? <ExternalLink href={pullRequestUrl}>{pullRequestUrl}</ExternalLink> : branch,
        duration: UNTIL_CLOSED,
      });
    if (stage === "set_aside" && !obstacle) return tell(order, "message", t("outcome.takenBack", { title }));
    tell(order, "error", t("outcome.failed", { title }), {
      description: (
        <span className="line-clamp-6">
          {obstacle ? (
            <ObstacleText obstacle={obstacle} />
          ) : (
            t(stage === "tasks" ? "outcome.needsWork" : `about.${stage}`, { base })
          )}
        </span>
      ),
      action: { label: t("outcome.open"), onClick: () => router.navigate({ href: pathOf(order, delivery) }) },
      duration: UNTIL_CLOSED,
    });
  });

  useEffect(() => {
    if (ended) announce(ended);
    if (ended || isGone) forgetOrder(order);
  }, [ended, isGone, order]);
  return null;
}
