import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inTemporaryFolder } from "../../folders.ts";
import type { Backend } from "../backend.ts";
import { jsonLinesBackend } from "../json-lines.ts";
import { findProgram } from "../program.ts";
import type { AcpAgent } from "./agent.ts";

export function acpBackend(agent: AcpAgent): Backend {
  return {
    title: agent.title,
    locate: () => findProgram(agent, process.env),
    caveats: agent.caveats,
    obeysEnvFile: agent.obeysEnvFile,
    async run(job, listener, signal) {
      // The protocol's SDK takes a while to load, and most commands never need it.
      const { talk } = await import("./talk.ts");
      return inTemporaryFolder("acp", async (folder) => {
        for (const [name, text] of Object.entries(agent.files?.(job) ?? {})) await writeFile(join(folder, name), text);
        return jsonLinesBackend({
          ...agent,
          command: () => agent.command(job, folder),
          talk: (_job, heard, process) => talk(agent, job, heard, process),
        }).run(job, listener, signal);
      });
    },
  };
}
