import { refresh } from "../api/cache.ts";
import { call } from "../api/client.ts";
import { showError } from "../api/hooks.ts";
import type { Input } from "../api/types.ts";

type Marking = "readNotification" | "archiveNotification" | "readAllNotifications";

export function refreshNotifications(): Promise<void> {
  return refresh(({ queryKey: [name] }) => name === "getUnreadCount" || name === "listNotifications");
}

/** Unlike `write`, this leaves the page's own reads alone. */
export function mark<Name extends Marking>(name: Name, input: Input<Name>): Promise<void> {
  return call(name, input).then(refreshNotifications, showError);
}
