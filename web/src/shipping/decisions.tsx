import type { ReactNode } from "react";
import { ReviewPanes } from "../shared/review-panes.tsx";
import { PageBody } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { type DecisionProps, ObjectionButtons, ShipButtons } from "./buttons.tsx";
import { Changes, Destination, Evidence, Surprises } from "./evidence.tsx";
import { useSeenHead } from "./seen-head.tsx";
import { useDelivery, useShipment } from "./shippable.ts";
import { stageOf } from "./stage.ts";
import { Obstacles, Route, StageText } from "./status.tsx";

/** The Inbox's two items about shipping. Each fills a flex column. */

export function ShipDecision(props: DecisionProps): ReactNode {
  const { subject } = props;
  const query = useShipment(subject);
  const seen = useSeenHead(query.data);
  return (
    <Loaded query={query}>
      {(shipment) => (
        <ReviewPanes
          title={subject.title}
          version={shipment.head}
          changes={<Changes shipment={shipment} entityUuid={subject.entityUuid} />}
          footer={
            stageOf(shipment) === "ready" ? (
              <ShipButtons {...props} shipment={shipment} seen={seen} hasKeys />
            ) : (
              <StageText delivery={shipment} />
            )
          }
        >
          <div className="flex flex-col gap-4">
            <div className="flex flex-col gap-1.5">
              <Route delivery={shipment} />
              <Destination shipment={shipment} />
            </div>
            <Obstacles delivery={shipment} />
            <Surprises shipment={shipment} />
            <Evidence shipment={shipment} projectUuid={subject.projectUuid} />
          </div>
        </ReviewPanes>
      )}
    </Loaded>
  );
}

export function PullRequestDecision(props: DecisionProps): ReactNode {
  return (
    <Loaded query={useDelivery(props.subject)}>
      {(delivery) => (
        <>
          <PageBody width="narrow" className="flex flex-col gap-4">
            <Route delivery={delivery} />
            <StageText delivery={delivery} />
            <Obstacles delivery={delivery} />
          </PageBody>
          {delivery.objections.length > 0 && (
            <div className="flex shrink-0 flex-wrap justify-end gap-2 border-t px-4 py-3 md:px-6">
              <ObjectionButtons {...props} hasKeys />
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
