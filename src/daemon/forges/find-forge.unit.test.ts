import { execFileSync } from "node:child_process";
import { afterEach, expect, test, vi } from "vitest";
import { serve } from "../../../test/forges/loopback.ts";
import { gitPath } from "../../../test/support/programs.ts";
import { scratchDir } from "../../../test/support/scratch.ts";
import { writeFiles } from "../../../test/system/daemon/git.ts";
import { clientEnvironment, withoutChorusKeys } from "../clients/environment.ts";
import { findForge } from "./find-forge.ts";
import { ForgeError } from "./forge.ts";

const { signal } = new AbortController();
const TOKENS = {
  GH_TOKEN: "github",
  GH_ENTERPRISE_TOKEN: "enterprise",
  GITEA_TOKEN: " gitea\r\n",
  FORGEJO_TOKEN: "forgejo",
};

afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

/** Replaces the network. A host is the forge that its name starts with. Returns each request that had a token. */
function pretendHosts(): string[] {
  const signedIn = [];
  vi.stubGlobal("fetch", async (url: string, { headers }) => {
    if (headers.authorization) signedIn.push(`${headers.authorization} ${url}`);
    const kind = new URL(url).hostname.split(".")[0];
    if (kind === "down") throw new TypeError("fetch failed", { cause: { code: "ECONNREFUSED" } });
    const version = url.endsWith("/api/v1/version") && { gitea: "1.25.5", forgejo: "13.0.0+gitea-1.22.0" }[kind];
    if (url.includes("gitea.moved")) return Response.redirect(url.replace("gitea.moved", "gitea.test"), 301);
    return Response.json(version ? { version } : {}, {
      status: version ? 200 : kind === "busy" ? 503 : 404,
      headers: kind === "enterprise" ? { "x-github-enterprise-version": "3.19.0" } : {},
    });
  });
  return signedIn;
}

async function firstRequest(remote: string, env: object): Promise<string | undefined> {
  const signedIn = pretendHosts();
  const forge = await findForge(remote, env as never, signal);
  await forge?.read(1, signal).catch(() => {});
  expect(signedIn).toHaveLength(forge ? 1 : 0);
  return signedIn[0]?.replace(/^Bearer (.*)\/repos\/acme\/shop\/pulls\/1$/, "$1");
}

test.for([
  ["https://github.com/acme/shop.git", "github https://api.github.com"],
  ["http://me:secret@www.github.com/acme/shop/", "github https://api.github.com"],
  ["git@GitHub.com:acme/shop.git", "github https://api.github.com", "https://gitea.test"],
  ["ssh://git@ssh.github.com:443/acme/shop.git", "github https://api.github.com"],
  ["work:acme/shop", "github https://api.github.com", "https://github.com/"],
  ["acme@acme.ghe.com:acme/shop.git", "enterprise https://api.acme.ghe.com"],
  ["git@enterprise.test:/acme/shop.git", "enterprise https://enterprise.test/api/v3"],
  ["https://me:p%40ss@gitea.test:3000/git/acme/shop.git", "gitea https://gitea.test:3000/git/api/v1"],
  ["http://gitea.test/acme/shop.git", "gitea http://gitea.test/api/v1"],
  ["http://gitea.test/acme/shop.git", "gitea http://gitea.test:3000/api/v1", "http://gitea.test:3000"],
  ["ssh://git@forgejo.test:2222/acme/shop.git", "forgejo https://forgejo.test/api/v1"],
  ["git@[::1]:acme/shop.git", "gitea https://gitea.test/git/api/v1", "https://gitea.test/git/"],
  ["https://github.com.example.test/acme/shop.git"],
  ["https://github.com@other.test/acme/shop.git"],
  ["git@down.test:acme/shop.git"],
  ["/srv/git:old/acme/shop.git", undefined, "https://gitea.test"],
  ["../acme/shop"],
  ["C:/acme/shop"],
  ["file://gitea.test/acme/shop"],
  ["codecommit::eu-west-1://acme/shop"],
])("the remote %s gets the token and address: %s", async ([remote, expected, CHORUS_FORGE_URL]) => {
  const host = CHORUS_FORGE_URL ? undefined : expected?.split(" ")[1].replace("//api.", "//");
  const hosts = { GH_HOST: host, GITEA_SERVER_URL: host, FORGEJO_SERVER_URL: host };
  expect(await firstRequest(remote, { ...TOKENS, ...hosts, CHORUS_FORGE_URL })).toBe(expected);
});

test.for([
  [
    "https://github.com",
    { GH_ENTERPRISE_TOKEN: "secret" },
    "GH_TOKEN set, or run `gh auth login --hostname github.com`",
  ],
  ["https://enterprise.test", { GH_TOKEN: "secret", GITHUB_TOKEN: "secret" }, "GH_ENTERPRISE_TOKEN set"],
  ["https://enterprise.test", { GH_ENTERPRISE_TOKEN: "secret", GH_HOST: "other.test" }, "for the host in GH_HOST"],
  ["https://me:secret@gitea.test", { GITHUB_TOKEN: "secret", GITEA_TOKEN: " " }, "GITEA_TOKEN set"],
  ["https://gitea.test", { GITEA_TOKEN: "secret", GITEA_SERVER_URL: "https://other.test" }, "in GITEA_SERVER_URL"],
  ["https://gitea.test", { GITEA_TOKEN: "secret\nsecret", GITEA_SERVER_URL: "gitea.test" }, "Copy it again"],
  ["https://gitea.test", { GITEA_TOKEN: "secret" }, "GITEA_SERVER_URL=gitea.test"],
  ["https://enterprise.test", { GH_ENTERPRISE_TOKEN: "secret" }, "GH_HOST=enterprise.test"],
  ["https://gitea.test", { CHORUS_FORGE_URL: "http://gitea.test" }, "clear text"],
  ["https://gitea.test", { CHORUS_FORGE_URL: "https://me:secret@gitea.test" }, "without credentials"],
  ["https://gitea.test", { CHORUS_FORGE_URL: "gitea.test:3000" }, "such as https://"],
  ["https://gitea.test", { CHORUS_FORGE_URL: "https://other.test" }, "no GitHub, Gitea or Forgejo answers"],
  ["https://gitea.moved", TOKENS, "redirects to https://gitea.test"],
  ["https://me:secret@down.test", TOKENS, "Cannot reach down.test (ECONNREFUSED)"],
  ["https://busy.test", TOKENS, "answered 503"],
] as const)("%s with %j is refused, and no secret is sent or shown", async ([origin, env, remedy]) => {
  const signedIn = pretendHosts();
  const error = await findForge(`${origin}/acme/shop`, env, signal).catch((error) => error);
  expect(error).toBeInstanceOf(ForgeError);
  expect(error.message).toContain(remedy);
  expect([error.message.includes("secret"), signedIn]).toEqual([false, []]);
});

test.skipIf(process.platform === "win32")(
  "without a variable for the host, the token is gh's for that host",
  async () => {
    const PATH = scratchDir("bin");
    writeFiles(PATH, { gh: '#!/bin/sh\necho "$GH_TOKEN$GH_ENTERPRISE_TOKEN$1-$2$3"\n' }, 0o755);
    const env = { PATH, GH_TOKEN: "github", GH_ENTERPRISE_TOKEN: "other", GH_HOST: "other.test" };
    expect(await firstRequest("git@enterprise.test:acme/shop", env)).toBe(
      "auth-token--hostname=enterprise.test https://enterprise.test/api/v3",
    );
  },
);

test.skipIf(!gitPath)(
  "git gets the token for the forge's origin alone, and keeps the user's own settings",
  async () => {
    const own = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "user.name", GIT_CONFIG_VALUE_0: "Me" };
    const { gitEnvironment } = await findForge(
      "https://github.com/acme/shop",
      { ...own, GH_TOKEN: "to%s$ken" },
      signal,
    );
    const cwd = scratchDir("home");
    const env = { ...own, ...gitEnvironment, HOME: cwd, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" };
    const git = (args: string[], input = "") =>
      execFileSync(gitPath, args, { cwd, env, input, stdio: "pipe" }).toString();
    expect(git(["credential", "fill"], "url=https://github.com/acme/shop\n")).toContain("password=to%s$ken\n");
    for (const other of ["http://github.com", "https://github.com:444", "https://other.test"])
      expect(() => git(["credential", "fill"], `url=${other}/acme/shop\n`)).toThrow("could not read Username");
    expect(git(["config", "user.name"])).toBe("Me\n");
  },
);

test("a forge that never answers is given up on, and a stop is not taken for its fault", async () => {
  let onRequest: () => void;
  const remote = `${await serve(() => onRequest())}/acme/shop`;
  const stop = new AbortController();
  onRequest = () => stop.abort("stopped");
  await expect(findForge(remote, {}, stop.signal)).rejects.toBe("stopped");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onRequest = () => vi.advanceTimersByTime(10_000);
  await expect(findForge(remote, {}, signal)).rejects.toThrow("no answer in 10 s");
});

test("neither a client nor a command outside the sandbox inherits a forge's token", () => {
  const names = [...Object.keys(TOKENS), "GITHUB_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "NPM_TOKEN"];
  const own = Object.fromEntries(names.map((name) => [name, "secret"]));
  for (const env of [withoutChorusKeys(own), clientEnvironment(own, { url: "", key: "" }, "/")])
    expect(names.filter((name) => env[name])).toEqual(["NPM_TOKEN"]);
});
