import type { ShipWay } from "../../../src/contract/shipping.ts";
import { pageOwner } from "../api/owner.ts";
import { load, store } from "../ui/browser-storage.ts";
import { useStored } from "../ui/stored-state.ts";
import type { Shippable } from "./shippable.ts";

/** The orders to ship that the person gave in this tab, and of whose end they have not been told yet. */

export interface Order extends Shippable {
  how: ShipWay;
}

const NONE: Order[] = [];

function key(): string {
  return `chorus.shipOrders.${pageOwner()?.uuid}`;
}

function replaceOrder(entityUuid: string, next: Order[]): void {
  const orders: Order[] = JSON.parse(load("sessionStorage", key()) ?? "[]");
  store(
    "sessionStorage",
    key(),
    JSON.stringify([...orders.filter((order) => order.entityUuid !== entityUuid), ...next]),
  );
}

export function useOrders(): Order[] {
  return useStored("sessionStorage", key(), NONE)[0];
}

export function forgetOrder({ entityUuid }: Order): void {
  replaceOrder(entityUuid, []);
}

export function followOrder(order: Order): void {
  replaceOrder(order.entityUuid, [order]);
}
