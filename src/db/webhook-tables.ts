import type { Generated } from "kysely";
import type { InboxKind } from "../contract/vocabulary.ts";
import type { WebhookFormat, WebhookProblem } from "../contract/webhooks.ts";
import type { Json, Row, Tenant, Time } from "./columns.ts";

/** A webhook's row is locked before its sightings and its deliveries. */
export interface WebhookTables {
  webhooks: Row & {
    userUuid: string;
    /** Whoever has it can post to the channel, so it leaves the server only in a request to itself. */
    url: string;
    format: WebhookFormat;
    /** Null for every kind, those of later releases too. */
    events: InboxKind[] | null;
    /** Signs the format `standard`. */
    secret: string | null;
    /** Counts the changes to its sightings. */
    revision: Generated<number>;
    /** Nothing is sent before then: a request is under way, or the receiver has asked for a pause. */
    heldUntil: Generated<Time>;
  };
  /** What a webhook has seen in its person's Inbox, for as long as it is there. */
  webhook_sightings: Tenant & { webhookUuid: string; mark: string; isTold: boolean; seenAt: Generated<Time> };
  /** One message. Its uuid is its `webhook-id`. */
  webhook_deliveries: Row & {
    webhookUuid: string;
    /** The kind and title of its first item. */
    kind: InboxKind | "test";
    title: string | null;
    itemCount: number;
    headers: Json<Record<string, string>>;
    body: string;
    status: Generated<"pending" | "delivered" | "failed">;
    tries: Generated<number>;
    /** Set exactly while it is pending. */
    nextTryAt: Generated<Time | null>;
    lastTryAt: Time | null;
    httpStatus: number | null;
    problem: WebhookProblem | null;
  };
}
