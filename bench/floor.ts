import { rm } from "node:fs/promises";
import { join } from "node:path";
import { scratchHome, spawnServer, type Tool, toolsOf } from "./server.ts";

export interface Floor {
  /** Its tools are `read` and `write`. */
  tool: Tool;
  stop(): Promise<void>;
}

/** A process of its own, with a database of its own on the same engine and disk. */
export async function startFloor(databaseUrl: string | undefined): Promise<Floor> {
  const home = await scratchHome();
  const script = ["--import", "tsx", join(import.meta.dirname, "floor-server.ts")];
  const { url, end } = await spawnServer(script, home, databaseUrl);
  return {
    tool: toolsOf({ url, key: "none" }),
    async stop() {
      await end("SIGTERM");
      await rm(home, { recursive: true });
    },
  };
}
