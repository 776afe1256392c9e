import type { PresenceFrame } from "../../../src/contract/frames.ts";
import { useAnnounced } from "../ui/use-announced.ts";

const SHOWN_MS = 3000;
const NOBODY: PresenceFrame[] = [];

const byRecord = new Map<string, PresenceFrame[]>();
const changes = new EventTarget();

function update(uuid: string, change: (present: PresenceFrame[]) => PresenceFrame[]): void {
  const present = change(byRecord.get(uuid) ?? NOBODY);
  if (present.length > 0) byRecord.set(uuid, present);
  else byRecord.delete(uuid);
  changes.dispatchEvent(new Event(uuid));
}

/** A draft's uuid may be its author's own label, which other proposals repeat. */
export function draftKey(proposalUuid: string, draftUuid: string): string {
  return `${proposalUuid}/${draftUuid}`;
}

/** A newer frame of the same agent takes the older one's place, and so outlives its timer. */
export function notePresence(frame: PresenceFrame): void {
  const { entityUuid, subEntityUuid, agentUuid } = frame;
  for (const uuid of [entityUuid, subEntityUuid && draftKey(entityUuid, subEntityUuid), agentUuid]) {
    if (!uuid) continue;
    update(uuid, (present) => [...new Map([...present, frame].map((one) => [one.agentUuid, one])).values()]);
    setTimeout(() => update(uuid, (present) => present.filter((one) => one !== frame)), SHOWN_MS);
  }
}

/** The agents that are touching a record, or one draft of a proposal, right now. An agent's uuid gives its own latest. */
export function usePresence(uuid: string): PresenceFrame[] {
  return useAnnounced(changes, uuid, () => byRecord.get(uuid) ?? NOBODY);
}
