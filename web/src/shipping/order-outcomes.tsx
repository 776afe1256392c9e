import { lazy, type ReactNode, Suspense } from "react";
import { useOrders } from "./orders.ts";

const Outcome = lazy(() => import("./outcome.tsx"));

/** Shipping runs the checks again, so it ends when the person has long moved on to another page. */
export function OrderOutcomes(): ReactNode {
  const orders = useOrders();
  return (
    <Suspense>
      {orders.map((order) => (
        <Outcome key={order.entityUuid} order={order} />
      ))}
    </Suspense>
  );
}
