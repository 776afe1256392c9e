import { type Credentials, readConfig } from "../client/config.ts";
import { type ConnectionFlags, parseKey, parseUrl, savedUrl } from "../client/connection.ts";
import { ClientError } from "../client/errors.ts";
import { type Identity, whoAmI } from "../client/identity.ts";
import { splitKeys } from "../contract/key-pair.ts";
import { REVIEWER_PERMISSIONS } from "../contract/permissions.ts";
import { DEFAULT_PORT } from "../server/config/defaults.ts";
import { ask } from "./ask.ts";

/** Asks for keys and checks them with the server. Nothing here saves one, so a bad key changes nothing. */

export interface Checked {
  agent: Credentials;
  workspaceName: string;
  /** The second half of the paste, if it had one. It is not checked yet. */
  reviewerKey?: string;
}

/** Takes a URL and a key, or the setup guide's two keys in one, from flags, variables or a terminal. */
export async function checkAgent(flags: Omit<ConnectionFlags, "agent">): Promise<Checked> {
  const { CHORUS_URL, CHORUS_API_KEY } = process.env;
  const given = flags.apiKey || CHORUS_API_KEY?.trim();
  const missingKey = "Give --api-key, or set CHORUS_API_KEY.";
  const knownUrl = savedUrl(readConfig().agents, given && splitKeys(given).key);
  const url = parseUrl(
    flags.url ||
      CHORUS_URL?.trim() ||
      (!process.stdin.isTTY && knownUrl) ||
      (await ask(`Give --url, or set CHORUS_URL.${given ? "" : ` ${missingKey}`}`, ({ input }) =>
        input({ message: "Chorus URL", default: knownUrl ?? `http://localhost:${DEFAULT_PORT}` }),
      )),
  );
  const pasted = splitKeys(
    given || (await ask(missingKey, ({ password }) => password({ message: "API key", mask: true }))),
  );
  const key = parseKey(pasted.key);

  const { name, uuid, workspaceName } = await whoAmI({ url, key });
  return { agent: { name, uuid, url, key }, workspaceName, reviewerKey: pasted.reviewerKey };
}

async function holderOf(url: string, text: string): Promise<Identity & { key: string }> {
  try {
    const key = parseKey(text);
    return { ...(await whoAmI({ url, key })), key };
  } catch (error) {
    throw new ClientError(`The reviewers' key does not work, so nothing was saved. ${(error as Error).message}`);
  }
}

/** The key must be one whose pass counts for the agent's work. */
export async function checkReviewer({ agent, workspaceName }: Checked, text: string): Promise<Credentials> {
  const { name, uuid, key, permissions, ...holder } = await holderOf(agent.url, text);
  if (uuid === agent.uuid) {
    throw new ClientError(
      `The reviewers' key must be another agent's. In Settings, choose "Add a reviewer" in the menu of ${agent.name}.`,
    );
  }
  if (holder.workspaceName !== workspaceName) {
    throw new ClientError(`${name} is in another workspace than ${agent.name}. Make its reviewer in ${workspaceName}.`);
  }
  if (!permissions.includes("task:admin")) {
    throw new ClientError(`${name} cannot verify tasks. Give it the permission task:admin in Settings.`);
  }
  const missing = REVIEWER_PERMISSIONS.filter((permission) => !permissions.includes(permission));
  if (missing.length > 0)
    console.error(`${name} cannot read all that the reviewers need. Give it ${missing.join(", ")} in Settings.`);
  return { name, uuid, url: agent.url, key };
}
