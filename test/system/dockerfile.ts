import { cpSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, join, posix } from "node:path";
import { scratchDir } from "../support/scratch.ts";

export interface Image {
  root: string;
  workdir: string;
  env: Record<string, string>;
  user?: string;
  command?: [string, ...string[]];
  healthCheck?: [string, ...string[]];
}

/** What `docker build` would be sent. It knows only the kinds of pattern that .dockerignore uses. */
function buildContext(): string {
  const patterns = readFileSync(".dockerignore", "utf8").split("\n");
  const endings = patterns.flatMap((line) => /^\*\*\/\*?(.+)/.exec(line)?.[1] ?? []);
  const filter = (path: string) => !endings.some((ending) => path.endsWith(ending));
  const context = scratchDir("context");
  for (const name of patterns.flatMap((line) => /^!(.+)/.exec(line)?.[1] ?? [])) {
    cpSync(name, join(context, name), { recursive: true, filter });
  }
  return context;
}

/**
 * Follows the Dockerfile up to the end of `target`, with a scratch folder as each stage's root, and this machine's Node
 * and user in place of the base image's. An instruction that it does not know is an error.
 */
export async function followDockerfile(target: string, shell: (cwd: string, command: string) => Promise<unknown>) {
  const context = buildContext();
  const stages = new Map<string, Image>();
  let image: Image;
  const rooted = (text: string) => text.replace(/(?<=^|[ =])\/(?=\w)/g, `${image.root}/`);

  for (const [, instruction, rest] of readFileSync("Dockerfile", "utf8").matchAll(/^([A-Z]+) (.*)$/gm)) {
    const words = rest.split(" ");
    if (instruction === "FROM") {
      if (stages.has(target)) break;
      image = { root: scratchDir("image"), workdir: "", env: {} };
      mkdirSync(rooted("/usr/local/bin"), { recursive: true });
      stages.set(words[2], image);
    } else if (instruction === "WORKDIR") {
      image.workdir = rooted(rest);
      mkdirSync(image.workdir);
    } else if (instruction === "COPY") {
      const from = words[0].startsWith("--from=") ? stages.get(words.shift().slice(7)).root : context;
      const to = posix.join(image.workdir, words.pop());
      for (const source of words.map((word) => join(from, word))) {
        const copy = statSync(source).isDirectory() ? to : join(to, basename(source));
        cpSync(source, copy, { recursive: true, verbatimSymlinks: true });
      }
    } else if (instruction === "RUN") {
      await shell(image.workdir, rooted(rest).replace("chown node", `chown ${userInfo().uid}`));
    } else if (instruction === "ENV") {
      Object.assign(image.env, Object.fromEntries(words.map((word) => rooted(word).split("="))));
    } else if (instruction === "USER") image.user = rest;
    else if (instruction === "CMD") image.command = JSON.parse(rest);
    else if (instruction === "HEALTHCHECK") image.healthCheck = JSON.parse(rest.slice(rest.indexOf("[")));
    else if (!["ARG", "VOLUME", "EXPOSE"].includes(instruction)) throw new Error(`Cannot follow ${instruction}.`);
  }
  return image;
}
