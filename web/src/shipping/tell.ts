import type { ExternalToast } from "sonner";
import { toast } from "../ui/toast.tsx";
import type { Shippable } from "./shippable.ts";

/** A toast about a branch, in place of the last one about it, and clear of the buttons that decide the next item. */
export function tell(
  { entityUuid }: Shippable,
  kind: "message" | "success" | "error",
  text: string,
  options: ExternalToast = {},
): void {
  toast[kind](text, { id: `ship.${entityUuid}`, position: "bottom-left", closeButton: true, ...options });
}
