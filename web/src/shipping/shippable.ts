import type { UseQueryResult } from "@tanstack/react-query";
import { useRead } from "../api/hooks.ts";
import type { Result, Row } from "../api/types.ts";

export type Delivery = Result<"getIdeaDelivery">;
export type Shipment = Result<"getIdeaShipment">;

/** What has a branch to ship: an idea, or a project for its tasks that have no idea. */
export interface Shippable extends Pick<Row<"getInbox">, "entityUuid" | "projectUuid" | "title"> {
  entityType: "idea" | "project";
}

const OPERATIONS = {
  idea: {
    delivery: "getIdeaDelivery",
    shipment: "getIdeaShipment",
    ship: "shipIdea",
    fix: "fixIdea",
    dismiss: "dismissIdeaDelivery",
  },
  project: {
    delivery: "getProjectDelivery",
    shipment: "getProjectShipment",
    ship: "shipProject",
    fix: "fixProject",
    dismiss: "dismissProjectDelivery",
  },
} as const;

type Operations = (typeof OPERATIONS)[Shippable["entityType"]];

/** The names of its operations, and the input that names it to each of them. */
export function operationsOf({
  entityType,
  entityUuid,
}: Shippable): Operations & { named: { ideaUuid: string } | { projectUuid: string } } {
  const named = entityType === "idea" ? { ideaUuid: entityUuid } : { projectUuid: entityUuid };
  return { ...OPERATIONS[entityType], named };
}

export function useDelivery(subject: Shippable): UseQueryResult<Delivery> {
  const { delivery, named } = operationsOf(subject);
  return useRead(delivery, named);
}

/**
 * A shipment holds the whole diff, so it is fetched again only on news of its own branch, and takes what changes more
 * often from the delivery. `head` stays the commit that the diff and the checks are about.
 */
export function useShipment(
  subject: Shippable,
  isWanted = true,
): Pick<UseQueryResult<Shipment>, "data" | "error" | "refetch"> {
  const { shipment, named } = operationsOf(subject);
  const { data, error, refetch } = useRead(shipment, isWanted ? named : null);
  const delivery = useDelivery(subject).data;
  return { data: data && { ...data, ...delivery, head: data.head }, error, refetch };
}
