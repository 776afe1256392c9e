import type { ShipWay } from "../../../src/contract/shipping.ts";
import { changeDraft, useDraft } from "../ui/stored-state.ts";
import type { Shippable } from "./shippable.ts";

/** The orders to ship that the person gave in this tab, and of whose end they have not been told yet. */

export interface Order extends Shippable {
  how: ShipWay;
}

const NAME = "shipOrders";
const NONE: Order[] = [];

export function useOrders(): Order[] {
  return useDraft(NAME, NONE)[0];
}

export function forgetOrder({ entityUuid }: Order): void {
  changeDraft(NAME, NONE, (orders) => orders.filter((order) => order.entityUuid !== entityUuid));
}

export function followOrder(order: Order): void {
  forgetOrder(order);
  changeDraft(NAME, NONE, (orders) => [...orders, order]);
}
