import type { Actor } from "./types.ts";

/**
 * A loaded page belongs to the first person whom it shows. All tabs share one cookie, so each request names that
 * person, and the server refuses it if the cookie is someone else's. Anyone else gets the page loaded anew, which
 * leaves nothing of the first person in memory.
 */

let owner: Actor | undefined;
let isAway = false;

export function pageOwner(): Actor | undefined {
  return owner;
}

/** Whether the owner's sign-in has ended or been replaced, and they have not come back yet. */
export function ownerIsAway(): boolean {
  return isAway;
}

export function noteOwnerPresent({ type, uuid, name }: Actor): void {
  owner = { type, uuid, name };
  isAway = false;
}

export function noteOwnerAway(): void {
  isAway = owner !== undefined;
}
