import { call } from "../api/client.ts";
import { showError } from "../api/hooks.ts";
import type { Input } from "../api/types.ts";
import { refreshAfter } from "../live/changes.ts";

type Marking = "readNotification" | "archiveNotification" | "readAllNotifications";

export function refreshNotifications(): Promise<void> {
  return refreshAfter([{ entityType: "notifications" }]);
}

/** Unlike `write`, this leaves the page's own reads alone. */
export function mark<Name extends Marking>(name: Name, input: Input<Name>): Promise<void> {
  return call(name, input).then(refreshNotifications, showError);
}
