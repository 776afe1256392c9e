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

/** The only place in the guide that holds keys. */
export function useKeys(): HeldKeys {
  const [held, setHeld] = useState<Record<string, string>>({});
  return {
    keysOf(agent, reviewer) {
      const [key, reviewerKey] = [held[agent.uuid], reviewer && held[reviewer.uuid]];
      return key && (reviewerKey || !reviewer) ? { key, reviewerKey } : undefined;
    },
    async issue(agent, reviewer) {
      for (const { uuid } of reviewer ? [agent, reviewer] : [agent]) {
        if (held[uuid]) continue;
        await write("createApiKey", { agentUuid: uuid }, ({ key }) => setHeld((all) => ({ ...all, [uuid]: key })));
      }
    },
  };
}
