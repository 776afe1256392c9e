import { randomUUID } from "node:crypto";
import { fieldsOf, OPENCODE_LOGGING, watchLog } from "../opencode-log.ts";
import { openCodeEnvironment } from "../opencode-rules.ts";
import type { Settings } from "../opencode-settings.ts";
import { readLastReason, readStoredUsage } from "../opencode-usage.ts";
import type { AcpAgent } from "./agent.ts";

/** OpenCode asks for next to nothing by itself, so a command that starts it gets the rules of its own backend. */
export function openCodeStartedWith(args: string[], settings: Settings): Omit<AcpAgent, "program" | "pathVariable"> {
  return {
    title: "OpenCode",
    signIn: "Run opencode auth login.",
    caveats: () => [],
    command: (job) => ({
      args: [...args, ...(args.includes("--print-logs") ? [] : OPENCODE_LOGGING)],
      env: {
        ...openCodeEnvironment(job, settings, { asksTheDaemon: true }),
        // In this mode it also serves its whole API on a port, by default to anyone on the machine.
        OPENCODE_SERVER_PASSWORD: randomUUID(),
      },
    }),
    // It reports the tokens of a turn's last request alone.
    readUsage: (run) => readStoredUsage(run, [run.sessionId], "all"),
    async readCutOff(run) {
      const reason = await readLastReason(run, run.sessionId);
      return reason !== undefined && reason !== "stop";
    },
    watchLog(listener) {
      // The answer to the prompt tells whether it has finished, and the log may lag behind that.
      const read = watchLog(listener, settings, () => Number.POSITIVE_INFINITY);
      return (line) => {
        const isLog = line.startsWith("timestamp=");
        if (isLog) read(fieldsOf(line));
        return isLog;
      };
    },
  };
}
