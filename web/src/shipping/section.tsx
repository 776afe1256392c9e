import { lazy, type ReactNode, Suspense } from "react";
import { type Shippable, useDelivery } from "./shippable.ts";

const ShippingCard = lazy(() => import("./card.tsx"));

interface ShippingSectionProps {
  subject: Shippable;
  /** Whether tasks are under way, so that a branch on which nothing is merged yet will get something. */
  isBuilding?: boolean;
  className?: string;
}

/** Shows nothing for work that no daemon has built, which has neither shipped nor failed to. */
export function ShippingSection({ isBuilding, ...props }: ShippingSectionProps): ReactNode {
  const delivery = useDelivery(props.subject).data;
  if (!delivery?.head && !(delivery?.branch && isBuilding)) return null;
  // A project's branch ships again and again, and what was read before the last time no longer counts.
  return (
    <Suspense>
      <ShippingCard key={delivery.shippedAt} delivery={delivery} {...props} />
    </Suspense>
  );
}
