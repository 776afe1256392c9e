import { useMutation } from "@tanstack/react-query";
import { Archive, GitMerge, GitPullRequest, Undo2, Wrench, X } from "lucide-react";
import { type ReactNode, use } from "react";
import type { ShipWay } from "../../../src/contract/shipping.ts";
import { showError, useWrite, write } from "../api/hooks.ts";
import { commitOf } from "../review/pending.ts";
import { afterAsking } from "../review/unsent.tsx";
import { Button } from "../ui/button.tsx";
import { KeyedButton } from "../ui/keyed-button.tsx";
import { CommentsSeen } from "../ui/unread.ts";
import { followOrder } from "./orders.ts";
import { RequestChangesButton } from "./request-changes.tsx";
import { MovedNotice, type SeenHead } from "./seen-head.tsx";
import { operationsOf, type Shipment, type Shippable } from "./shippable.ts";
import { canShip } from "./stage.ts";
import { tell } from "./tell.ts";
import { baseName, useWords } from "./words.ts";

export interface DecisionProps {
  subject: Shippable;
  hasKeys?: boolean;
  /** Runs after a decision, before the reads on screen are refetched. */
  onDecided?(): void;
}

function FixButton({ subject, hasKeys, onDecided }: DecisionProps): ReactNode {
  const t = useWords();
  const { fix, named } = operationsOf(subject);
  const make = useWrite(fix, {
    onDone({ task }) {
      tell(subject, "message", t("done.fix"), { description: task.title });
      onDecided?.();
    },
  });
  return (
    <KeyedButton
      variant="primary"
      icon={Wrench}
      keys={hasKeys ? "f" : undefined}
      pending={make.isPending}
      onPress={() => make.mutate(named)}
    >
      {t("action.fix")}
    </KeyedButton>
  );
}

/** For a pull request that asks for more work. */
export function ObjectionButtons(props: DecisionProps): ReactNode {
  const t = useWords();
  const { subject, hasKeys, onDecided } = props;
  const { dismiss, named } = operationsOf(subject);
  const answer = useWrite(dismiss, { onDone: () => onDecided?.() });
  return (
    <>
      <KeyedButton
        icon={X}
        keys={hasKeys ? "d" : undefined}
        pending={answer.isPending}
        onPress={() => answer.mutate(named)}
      >
        {t("action.dismiss")}
      </KeyedButton>
      <FixButton {...props} />
    </>
  );
}

/** For an order that no daemon has carried out yet. */
export function TakeBackButton({ subject }: DecisionProps): ReactNode {
  const t = useWords();
  const { dismiss, named } = operationsOf(subject);
  const takeBack = useWrite(dismiss);
  return (
    <Button icon={Undo2} pending={takeBack.isPending} onClick={() => takeBack.mutate(named)}>
      {t("action.takeBack")}
    </Button>
  );
}

function SetAsideButton({ subject, onDecided }: DecisionProps): ReactNode {
  const t = useWords();
  const { dismiss, named } = operationsOf(subject);
  const setAside = useWrite(dismiss, {
    onDone() {
      const description = t(`done.setAsideHint.${subject.entityType}`);
      tell(subject, "message", t("done.setAside", { title: subject.title }), { description });
      onDecided?.();
    },
  });
  return (
    <Button variant="ghost" icon={Archive} pending={setAside.isPending} onClick={() => setAside.mutate(named)}>
      {t("action.setAside")}
    </Button>
  );
}

interface ShipButtonsProps extends DecisionProps {
  shipment: Shipment;
  seen: SeenHead;
}

/** What a person can say about a finished branch. An order names the commit that they have seen. */
export function ShipButtons({ shipment, seen, ...props }: ShipButtonsProps): ReactNode {
  const t = useWords();
  const { subject, hasKeys, onDecided } = props;
  const { state, trial, hasFault, objections, pullRequestUrl, isSetAside } = shipment;
  const base = baseName(shipment);
  const despiteReview = state === "building";
  const commentsSeen = use(CommentsSeen);
  const order = useMutation({
    mutationFn: ({ how, head }: { how: ShipWay; head: string }) =>
      afterAsking("ship", commitOf(subject.entityUuid, head), async ({ onSent }) => {
        const { ship, named } = operationsOf(subject);
        await write(ship, { ...named, how, head, despiteReview, commentsSeen }, ({ hasDaemon }) => {
          const description = hasDaemon ? undefined : t("noDaemon");
          tell(subject, "message", t(`done.${how}`, { title: subject.title, base }), { description });
          onSent();
          onDecided?.();
        });
        followOrder({ ...subject, how });
      }),
    onError: showError,
  });
  const { head } = seen;
  if (!canShip(shipment) || !head) return null;

  const needsFix = hasFault || objections.length > 0;
  const key = (name: string): string | undefined => (hasKeys ? name : undefined);
  const ways = [
    {
      how: "pull_request",
      icon: GitPullRequest,
      keys: "p",
      label: t(pullRequestUrl ? "action.update" : "action.open"),
    },
    { how: "merge", icon: GitMerge, keys: "s", label: t("action.merge", { base }) },
  ] as const;
  return (
    <>
      <MovedNotice seen={seen} keys={key("n")} />
      {trial?.remote && trial.unpushed > 0 && (
        <p className="w-full text-right text-amber text-xs">
          {t("unpushed", { count: trial.unpushed, base, remote: trial.remote })}
        </p>
      )}
      {state === "ready" && !isSetAside && <SetAsideButton {...props} />}
      <RequestChangesButton
        subject={subject}
        reviewed={commitOf(subject.entityUuid, head)}
        keys={key("b")}
        onDecided={onDecided}
      />
      {ways
        .filter(({ how }) => how === "merge" || trial?.remote)
        .map(({ how, icon, keys, label }) => (
          <KeyedButton
            key={how}
            variant={how === "merge" && !needsFix && !despiteReview ? "primary" : "secondary"}
            icon={icon}
            keys={despiteReview ? undefined : key(keys)}
            pending={order.isPending}
            disabledReason={seen.hasMoved ? t("moved.notice") : !trial && !isSetAside && t("trial.impossible")}
            onPress={() => order.mutate({ how, head })}
            className="max-w-full"
          >
            <span className="truncate">{despiteReview ? t("action.anyway", { action: label }) : label}</span>
          </KeyedButton>
        ))}
      {needsFix && <FixButton {...props} />}
    </>
  );
}
