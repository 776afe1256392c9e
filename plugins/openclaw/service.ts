import { hostname } from "node:os";
import { type HostEvent, runHost } from "../../src/host/host.ts";
import type { PluginApi, Service } from "./api.ts";
import { connectionOf } from "./connection.ts";
import { GatewayTurn } from "./turn.ts";

function log({ logger }: PluginApi, event: HostEvent): void {
  switch (event.type) {
    case "online":
      logger.info(`Chorus: ${JSON.stringify(event.host.agent.name)} is online.`);
      break;
    case "offline":
      logger.warn(`Chorus: ${event.error.message} Trying again.`);
      break;
    case "started":
      logger.info(`Chorus: woken for ${JSON.stringify(event.turn.topic.title)}.`);
      break;
    case "ended":
      logger.info(`Chorus: the turn for ${JSON.stringify(event.turn.topic.title)} is over (${event.result.outcome}).`);
  }
}

/** Makes the gateway one of the agent's hosts. */
export function wakeService(api: PluginApi): Service {
  let running: { shutdown: AbortController; over: Promise<void> } | undefined;

  async function host(directory: string, signal: AbortSignal): Promise<void> {
    // Conversations share the agent's workspace, so by default they take turns in it.
    const { capacity = 1 } = api.pluginConfig ?? {};
    await runHost({
      connection: connectionOf(api),
      registration: { client: "openclaw", machine: hostname(), directory, capacity },
      signal,
      runTurn: (turn, progress) => new GatewayTurn(api, turn, progress).run(),
      onEvent: (event) => log(api, event),
    });
  }

  return {
    id: "chorus-wakes",
    start({ workspaceDir, stateDir }) {
      const shutdown = new AbortController();
      const over = host(workspaceDir ?? stateDir, shutdown.signal).catch((error: Error) =>
        api.logger.error(`Chorus cannot wake this agent until the gateway restarts. ${error.message}`),
      );
      running = { shutdown, over };
    },
    async stop() {
      running?.shutdown.abort();
      await running?.over;
    },
  };
}
