import type { Store } from "../core/transaction.ts";
import { auditTrail } from "./activity/subscriber.ts";
import { waker } from "./dispatch/conversations/subscriber.ts";
import { foreman } from "./dispatch/delivery/subscriber.ts";
import { lockouts } from "./dispatch/hosts/lockouts.ts";
import { fence } from "./dispatch/jobs/fence.ts";
import { notifier } from "./notifications/subscriber.ts";
import { streams } from "./streams/subscriber.ts";
import { questionsInComments } from "./tasks/questions.ts";

/** In the order in which they run. The streams come last, because they lock the company's counter until the commit. */
const SUBSCRIBERS = [fence, questionsInComments, foreman, lockouts, auditTrail, notifier, waker, streams];

export function storeOf({ db }: Pick<Store, "db">): Store {
  return { db, subscribers: SUBSCRIBERS };
}
