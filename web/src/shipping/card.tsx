import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Failure } from "../ui/notice.tsx";
import { Section } from "../ui/page.tsx";
import { ObjectionButtons, ShipButtons, TakeBackButton } from "./buttons.tsx";
import { Changes, Destination, Evidence, Surprises } from "./evidence.tsx";
import { useSeenHead } from "./seen-head.tsx";
import { type Delivery, type Shipment, type Shippable, useShipment } from "./shippable.ts";
import { canShip } from "./stage.ts";
import { StageBadge } from "./stage-badge.tsx";
import { Obstacles, Route, StageText } from "./status.tsx";
import { useWords } from "./words.ts";

interface CardProps {
  subject: Shippable;
  delivery: Delivery;
  className?: string;
}

/** Where a branch is on its way to the base, with all that a person can do about it there. */
export default function ShippingCard({ subject, delivery, className }: CardProps): ReactNode {
  const t = useWords();
  const { data: shipment, error } = useShipment(subject, canShip(delivery));
  const seen = useSeenHead(shipment);

  function buttons(): ReactNode {
    if (delivery.state === "shipping") return <TakeBackButton subject={subject} />;
    if (shipment) return <ShipButtons subject={subject} shipment={shipment} seen={seen} />;
    return !canShip(delivery) && delivery.objections.length > 0 && <ObjectionButtons subject={subject} />;
  }

  return (
    <Section
      title={t(subject.entityType === "idea" ? "title" : "ownTasks")}
      actions={<StageBadge delivery={delivery} />}
      className={className}
    >
      <div className="card divide-y">
        <div className="flex flex-col gap-2 px-3 py-2.5">
          <StageText delivery={delivery} />
          <Route delivery={shipment ?? delivery} />
          {shipment && <Destination shipment={shipment} />}
          <Obstacles delivery={delivery} />
          {shipment && <Surprises shipment={shipment} />}
          <Failure error={error} />
        </div>
        {shipment && <Details shipment={shipment} subject={subject} />}
        <div className="flex flex-wrap items-center justify-end gap-2 px-3 py-2.5 empty:hidden">{buttons()}</div>
      </div>
    </Section>
  );
}

function Details({ shipment, subject }: { shipment: Shipment; subject: Shippable }): ReactNode {
  const t = useWords();
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)} className="group/details">
      <summary className="flex items-center gap-2 px-3 py-2 font-medium -outline-offset-2">
        <ChevronRight className="-ml-1 size-3.5 text-muted group-open/details:rotate-90" />
        {t("details")}
      </summary>
      {isOpen && (
        <div className="flex flex-col gap-4 px-3 pb-3">
          <Evidence shipment={shipment} projectUuid={subject.projectUuid} />
          <Changes shipment={shipment} entityUuid={subject.entityUuid} />
        </div>
      )}
    </details>
  );
}
