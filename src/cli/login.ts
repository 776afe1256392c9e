import { configPath, readConfig } from "../client/config.ts";
import type { ConnectionFlags } from "../client/connection.ts";
import { saveAgent } from "../client/save.ts";
import { checkAgent, checkReviewer } from "./check-keys.ts";

/** `chorus login`. A single key leaves the saved reviewer as it is. */
export async function login(flags: ConnectionFlags): Promise<void> {
  const checked = await checkAgent(flags);
  const { agent, reviewerKey } = checked;
  const reviewer = reviewerKey === undefined ? undefined : await checkReviewer(checked, reviewerKey);
  await saveAgent({ ...agent, ...(reviewer && { reviewer }) });

  console.log(`Saved ${agent.name} (${agent.uuid}) at ${agent.url} in ${configPath()}.`);
  if (reviewer)
    console.log(`Saved ${reviewer.name} as its reviewer. Run chorus agents add to set up your client's reviewers.`);
  if (readConfig().agents.length > 1)
    console.log("Several agents are saved. Choose one with --agent or CHORUS_AGENT_PROFILE.");
}
