import { useState } from "react";
import type { Keys } from "../../../src/contract/key-pair.ts";
import { write } from "../api/hooks.ts";
import type { Agent } from "../settings/grants.ts";

interface HeldKeys {
  /** Undefined unless the page holds a key for each of the two, as after a reload. */
  keysOf(agent: Agent, reviewer: Agent | undefined): Keys | undefined;
  /** Creates those that the page lacks. */
  issue(agent: Agent, reviewer: Agent | undefined): Promise<void>;
}

/** By agent. Kept while the page is loaded, so that a person can leave the guide and come back, and never stored. */
let issued: Record<string, { uuid: string; key: string }> = {};

/** The only place in the guide that holds keys. */
export function useKeys(): HeldKeys {
  const [held, setHeld] = useState(issued);

  function keyOf({ uuid, keys }: Agent): string | undefined {
    const own = held[uuid];
    return keys.some((key) => key.uuid === own?.uuid && key.revokedAt) ? undefined : own?.key;
  }

  return {
    keysOf(agent, reviewer) {
      const [key, reviewerKey] = [keyOf(agent), reviewer && keyOf(reviewer)];
      return key && (reviewerKey || !reviewer) ? { key, reviewerKey } : undefined;
    },
    async issue(agent, reviewer) {
      for (const each of reviewer ? [agent, reviewer] : [agent]) {
        if (keyOf(each)) continue;
        await write("createApiKey", { agentUuid: each.uuid }, (made) => {
          issued = { ...issued, [each.uuid]: made };
          setHeld(issued);
        });
      }
    },
  };
}
