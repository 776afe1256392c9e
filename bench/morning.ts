import { randomUUID } from "node:crypto";
import { type Figure, median, millisecondsOf, under } from "./figures.ts";
import type { Server } from "./server.ts";

const [AGENTS, JOBS_EACH, JOBS_OF_AN_IDEA] = [50, 60, 20];
const SAMPLES = 21;
const USAGE = { inputTokens: 40_000, outputTokens: 3000, costUsd: 0.4 };

async function runJobs({ asPerson, newAgent }: Server, projectUuid: string, name: string): Promise<void> {
  const { api, uuid: agentUuid } = await newAgent(name);
  const { uuid: hostUuid } = await api("registerHost", { client: "claude-code", machine: name, directory: "/shop" });
  let entityUuid = "";
  for (let job = 0; job < JOBS_EACH; job++) {
    if (job % JOBS_OF_AN_IDEA === 0)
      entityUuid = (await asPerson("createIdea", { projectUuid, title: `Idea ${job} of ${name}` })).uuid;
    await asPerson("instructAgent", { agentUuid, entityType: "idea", entityUuid, text: "Go on." });
    const turnUuid = randomUUID();
    await api("takeTurn", { hostUuid, turnUuid });
    await api("reportTurn", { turnUuid, number: 1, usage: USAGE });
    await api("endTurn", { turnUuid, outcome: "done" });
  }
}

/** The morning report after a night in which many agents ran many jobs. */
export async function measureMorning(server: Server): Promise<Figure[]> {
  const { uuid: projectUuid } = await server.asPerson("createProject", { name: "Night" });
  for (let agent = 0; agent < AGENTS; agent++) await runJobs(server, projectUuid, `Agent ${agent}`);
  const read = () => server.asPerson("getMorningReport", {});
  const samples: number[] = [];
  while (samples.length < SAMPLES) samples.push(await millisecondsOf(read));
  const { jobs } = (await read()).cost;
  return [under(`Morning report, ${jobs.toLocaleString("en")} jobs of ${AGENTS} agents`, median(samples), 500, "ms")];
}
