import { configPath, readConfig, type SavedAgent } from "../client/config.ts";
import { type ConnectionFlags, parseKey, parseUrl, savedUrl } from "../client/connection.ts";
import { whoAmI } from "../client/identity.ts";
import { saveAgent } from "../client/save.ts";
import { DEFAULT_PORT } from "../server/defaults.ts";
import { ask } from "./ask.ts";

/** Takes a URL and a key from flags, variables or a terminal, checks them with the server, and saves the agent. */
export async function logIn(
  flags: Omit<ConnectionFlags, "agent">,
  { env = process.env, keyPrompt = "API key" }: { env?: NodeJS.ProcessEnv; keyPrompt?: string } = {},
): Promise<SavedAgent> {
  const givenKey = flags.apiKey || env.CHORUS_API_KEY?.trim();
  const missingKey = "Give --api-key, or set CHORUS_API_KEY.";
  const knownUrl = savedUrl(readConfig().agents, givenKey);
  const url = parseUrl(
    flags.url ||
      env.CHORUS_URL?.trim() ||
      (!process.stdin.isTTY && knownUrl) ||
      (await ask(`Give --url, or set CHORUS_URL.${givenKey ? "" : ` ${missingKey}`}`, ({ input }) =>
        input({ message: "Chorus URL", default: knownUrl ?? `http://localhost:${DEFAULT_PORT}` }),
      )),
  );
  const key = parseKey(
    givenKey || (await ask(missingKey, ({ password }) => password({ message: keyPrompt, mask: true }))),
  );

  const { name, uuid } = await whoAmI({ url, key });
  const agent = { name, uuid, url, key };
  await saveAgent(agent);
  return agent;
}

/** `chorus login` */
export async function login(flags: ConnectionFlags): Promise<void> {
  const { name, uuid, url } = await logIn(flags);
  console.log(`Saved ${name} (${uuid}) at ${url} in ${configPath()}.`);
  if (readConfig().agents.length > 1)
    console.log("Several agents are saved. Choose one with --agent or CHORUS_AGENT_PROFILE.");
}
