import { ForgeError } from "./forge.ts";

/** Where a repository would be, if its remote is on a forge. */
export interface Site {
  /** The forge's web address, with its sub-path, and without credentials or a last slash. */
  web: string;
  /** `owner/name`, fit for a URL. */
  repository: string;
  /** Where `web` came from. An SSH remote only suggests one, since its host may have no web server. */
  source: "setting" | "http" | "ssh";
}

export const GITHUB = "https://github.com";

const GITHUB_HOSTS = /^(?:www\.|ssh\.)?github\.com$/;
export const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
/** As in `git@host:owner/name`. One letter before the colon is a drive. */
const SCP_STYLE = /^(?:[^/]*@)?(\[[^\]/]+\]|[^/\\:]{2,}):(?!:)(.*)$/;

function parseRemote(remote: string): URL | null {
  const scp = remote.includes("://") ? null : SCP_STYLE.exec(remote);
  const url = URL.parse(scp ? `ssh://${scp[1]}/${scp[2]}` : remote);
  return url?.hostname && /^(?:https?|ssh|git|git\+ssh|ssh\+git):$/.test(url.protocol) ? url : null;
}

function parseSetting(setting: string, remote: URL): string {
  const url = URL.parse(setting);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new ForgeError(
      "CHORUS_FORGE_URL must be the forge's web address without credentials, such as https://git.example.com.",
    );
  if (GITHUB_HOSTS.test(url.hostname)) return GITHUB;
  const isPlainAlready = remote.protocol === "http:" && remote.hostname === url.hostname;
  if (url.protocol === "http:" && !LOOPBACK.test(url.hostname) && !isPlainAlready)
    throw new ForgeError(
      `CHORUS_FORGE_URL would send the token to ${url.host} in clear text. Use the forge's https address.`,
    );
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** Undefined for a local path, and for an address with no owner and name. */
export function siteOf(remoteUrl: string, env: NodeJS.ProcessEnv): Site | undefined {
  const remote = parseRemote(remoteUrl.trim());
  const folders = remote?.pathname.split("/").filter(Boolean) ?? [];
  if (!remote || folders.length < 2) return undefined;
  const repository = folders
    .splice(-2)
    .join("/")
    .replace(/\.git$/, "");
  const host = remote.hostname.toLowerCase();
  if (GITHUB_HOSTS.test(host)) return { web: GITHUB, repository, source: "http" };
  const setting = env.CHORUS_FORGE_URL?.trim();
  if (setting) return { web: parseSetting(setting, remote), repository, source: "setting" };
  return remote.protocol.startsWith("http")
    ? { web: [remote.origin, ...folders].join("/"), repository, source: "http" }
    : { web: `https://${host}`, repository, source: "ssh" };
}
