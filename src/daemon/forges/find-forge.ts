import { z } from "zod";
import { Api } from "./api.ts";
import { type Forge, ForgeError } from "./forge.ts";
import { Gitea, giteaApi } from "./gitea.ts";
import { GitHub, gitHubApi, isGitHubCloud } from "./github.ts";
import { exchange, type Reply } from "./http.ts";
import { GITHUB, type Site, siteOf } from "./remote.ts";
import { type ForgeKind, findToken, gitEnvironmentFor } from "./tokens.ts";

const MAX_PROBE_REDIRECTS = 10;
const PROBE_TIMEOUT_MS = 10_000;

const giteaVersion = z.object({ version: z.string() });
/** What a Gitea answers instead if it shows nothing to visitors. */
const giteaSignIn = z.object({ message: z.string().startsWith("Only signed in user") });

/** What each forge says of itself to anyone. No token is sent before the host is known to be its kind of forge. */
const PROBES: Record<string, (reply: Reply) => ForgeKind | undefined> = {
  "/api/v1/version"({ json }) {
    const version = giteaVersion.safeParse(json).data?.version;
    if (version?.includes("+gitea-")) return "forgejo";
    return version || giteaSignIn.safeParse(json).success ? "gitea" : undefined;
  },
  "/api/v3/meta": ({ headers }) => (headers.has("x-github-enterprise-version") ? "enterprise" : undefined),
};

/** It carries no token, so it may follow a redirect anywhere. */
async function probe(url: string, signal: AbortSignal, redirectsLeft = MAX_PROBE_REDIRECTS): Promise<Reply> {
  const reply = await exchange(url, { timeoutMs: PROBE_TIMEOUT_MS }, signal);
  const location = reply.status >= 300 && reply.status < 400 && reply.headers.get("location");
  const next = location && URL.parse(location, url);
  return next && /^https?:$/.test(next.protocol) && redirectsLeft ? probe(next.href, signal, redirectsLeft - 1) : reply;
}

async function identify({ web, source }: Site, signal: AbortSignal): Promise<ForgeKind | undefined> {
  if (isGitHubCloud(web)) return web === GITHUB ? "github" : "enterprise";
  for (const [path, kindOf] of Object.entries(PROBES)) {
    let reply: Reply;
    try {
      reply = await probe(web + path, signal);
    } catch (error) {
      if (source === "ssh" && error instanceof ForgeError) return undefined;
      throw error;
    }
    // A forge that is restarting must not be taken for one that has no pull requests.
    if (reply.status >= 502 || reply.status === 429)
      throw new ForgeError(`${web} answered ${reply.status}. Try again later.`);
    const kind = kindOf(reply);
    const { origin } = new URL(reply.url);
    if (kind && origin !== new URL(web).origin)
      throw new ForgeError(
        `${web} redirects to ${origin}. If the forge is there, set CHORUS_FORGE_URL to its address.`,
      );
    if (kind) return kind;
  }
  if (source !== "setting") return undefined;
  throw new ForgeError(
    `CHORUS_FORGE_URL is ${web}, where no GitHub, Gitea or Forgejo answers. Set it to the forge's front page, or unset it.`,
  );
}

/**
 * Undefined for a local path, and for a forge that Chorus does not know. Throws a `ForgeError` if the forge is down or
 * has no token here. Keep the result while you poll: it remembers replies and rate limits, and so costs fewer requests.
 */
export async function findForge(
  remoteUrl: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Forge | undefined> {
  const site = siteOf(remoteUrl, env);
  const kind = site && (await identify(site, signal));
  if (!site || !kind) return undefined;
  const token = await findToken(kind, site, env, signal);
  const gitEnvironment = gitEnvironmentFor(site.web, token, env);
  return kind === "github" || kind === "enterprise"
    ? new GitHub(new Api(gitHubApi(site), token), gitEnvironment)
    : new Gitea(new Api(giteaApi(site), token), gitEnvironment);
}
