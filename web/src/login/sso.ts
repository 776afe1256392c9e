import type { Question } from "../api/types.ts";
import { post } from "./api.ts";
import { ownPath } from "./own-path.ts";

const NEXT = "chorus.afterSso";

/** Leaves for the provider. The page to come back to stays in this tab, and travels in no address. */
export async function leaveForSso(question: Question<"startSso">, next: string): Promise<void> {
  const { url } = await post("startSso", question);
  sessionStorage.setItem(NEXT, next);
  location.assign(url);
}

export function pageAfterSso(): string {
  return ownPath(sessionStorage.getItem(NEXT)) ?? "/";
}
