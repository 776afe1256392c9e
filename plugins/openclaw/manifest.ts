import { DEFAULT_CAPACITY } from "../../src/contract/host-protocol.ts";

/** `openclaw.plugin.json` */
export const MANIFEST = {
  id: "chorus",
  name: "Chorus",
  activation: { onStartup: true },
  skills: ["./skills"],
  contracts: { agentToolResultMiddleware: ["openclaw", "codex"] },
  configSchema: {
    type: "object",
    additionalProperties: false,
    properties: {
      wakes: { type: "boolean", description: "Whether Chorus may wake the agent in the gateway. On by default." },
      agentId: { type: "string", pattern: "^[\\w-]+$", description: "The OpenClaw agent that is woken." },
      capacity: {
        type: "integer",
        minimum: 1,
        maximum: DEFAULT_CAPACITY,
        description: "How many conversations run at once. 1 by default.",
      },
    },
  },
};
