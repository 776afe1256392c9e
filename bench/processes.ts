import { spawnSync } from "node:child_process";
import { copyFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { exchange } from "../src/client/http.ts";
import { AGENT_FILE } from "../src/client/plugin-folder.ts";
import { type Figure, median, millisecondsOf, times, under } from "./figures.ts";
import { type Agent, chorusIn, type ServerOptions, scratchHome, spawnServer } from "./server.ts";

const WARM_STARTS = 3;
const COMMAND_RUNS = 21;

export async function measureStart({ dist, databaseUrl }: ServerOptions): Promise<Figure[]> {
  const home = await scratchHome();
  const starts: number[] = [];
  for (let start = 0; start <= WARM_STARTS; start++) {
    const startedAt = performance.now();
    const server = await spawnServer([chorusIn(dist)], home, databaseUrl);
    await exchange(server, "/api/health");
    starts.push(performance.now() - startedAt);
    await server.end("SIGTERM");
  }
  await rm(home, { recursive: true });
  const [first = Number.NaN, ...warm] = starts;
  return [
    under("Start to healthy, first", first, 6000, "ms"),
    under("Start to healthy, warm", median(warm), 3000, "ms"),
  ];
}

/** Whole processes, each followed by a bare Node. */
export async function measureCommands(dist: string, { connection }: Agent, taskUuid: string): Promise<Figure[]> {
  const home = await scratchHome();
  const env = { HOME: home, CHORUS_URL: connection.url, CHORUS_API_KEY: connection.key };

  async function measure(what: string, args: string[], expected: string, input = ""): Promise<Figure> {
    const [own, bare]: [number[], number[]] = [[], []];
    for (let run = 0; run < COMMAND_RUNS; run++) {
      own.push(
        await millisecondsOf(() => {
          const { stdout, stderr } = spawnSync(process.execPath, args, { env, input, cwd: home, encoding: "utf8" });
          if (!stdout.includes(expected)) throw new Error(`${what} did not do its work: ${stdout}${stderr}`);
        }),
      );
      bare.push(await millisecondsOf(() => spawnSync(process.execPath, ["-e", "0"], { env })));
    }
    return times(what, median(own), median(bare), 3, "node -e 0");
  }

  const sessionStart = { hook_event_name: "SessionStart", source: "startup", session_id: "bench", cwd: home };
  // As the installer lays it out.
  const hook = join(home, "hook.cjs");
  await copyFile(join(dist, "plugins/claude-code/hook.cjs"), hook);
  await writeFile(join(home, AGENT_FILE), JSON.stringify({ url: connection.url }));
  const figures = [
    await measure(
      "chorus mcp call",
      [chorusIn(dist), "mcp", "call", "chorus_get_task", `{"taskUuid":"${taskUuid}"}`],
      taskUuid,
    ),
    await measure("A hook that checks in", [hook], "Measured", JSON.stringify(sessionStart)),
  ];
  await rm(home, { recursive: true });
  return figures;
}
