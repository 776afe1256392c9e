import type { ExternalToast } from "sonner";
import { toast } from "../ui/toast.tsx";
import type { Shippable } from "./shippable.ts";

/** Each toast gets an id of its own. One that reused an id would keep the old one's button, or fade out with it. */
const lastToasts = new Map<string, string>();
let count = 0;

/** A toast about a branch, in place of the last one about it, and clear of the buttons that decide the next item. */
export function tell(
  { entityUuid }: Shippable,
  kind: "message" | "success" | "error",
  text: string,
  options: ExternalToast = {},
): void {
  const [last, id] = [lastToasts.get(entityUuid), `ship.${++count}`];
  if (last) toast.dismiss(last);
  lastToasts.set(entityUuid, id);
  toast[kind](text, { id, position: "bottom-left", closeButton: true, ...options });
}
