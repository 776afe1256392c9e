import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { type Git, GitError } from "./git.ts";

export interface GitObject {
  id: string;
  content: Buffer;
}

interface Question {
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** After this long without a question the process ends, so that it keeps no deleted pack open. */
const IDLE_MS = 2000;

const HEADER = /^([0-9a-f]{40,64}) \w+ (\d+)$/;

/** Looks up refs and objects through one `git cat-file`. Starting a git for each took most of a job's time. */
export class ObjectReader {
  #process: { child: ChildProcessWithoutNullStreams; questions: Question[]; idle: NodeJS.Timeout } | undefined;

  constructor(private readonly git: Git) {}

  /** `name` is anything that git can resolve, such as `<commit>:<path>`. */
  read(name: string): Promise<GitObject | undefined> {
    // A line break would ask two questions.
    if (name.includes("\n")) return Promise.resolve(undefined);
    this.#process ??= this.#start();
    const { child, questions, idle } = this.#process;
    idle.refresh();
    child.stdin.write(`${name}\n`);
    return new Promise((resolve, reject) => questions.push({ resolve, reject }));
  }

  /** Lets the process end now. The next question starts another. */
  close(): void {
    this.#process?.child.stdin.end();
    this.#process = undefined;
  }

  #start() {
    const child = this.git.start(["cat-file", "--batch"]);
    const questions: Question[] = [];
    const retire = (): void => {
      if (this.#process?.child === child) this.#process = undefined;
      child.stdin.end();
    };
    const fail = (): void => {
      retire();
      for (const { reject } of questions.splice(0)) reject(new GitError("git cat-file ended before it had answered."));
    };
    let unread = Buffer.alloc(0);
    child.stdout.on("data", (chunk: Buffer) => {
      unread = Buffer.concat([unread, chunk]);
      for (let end = unread.indexOf("\n"); end >= 0; end = unread.indexOf("\n")) {
        const [, id, size] = HEADER.exec(unread.toString("latin1", 0, end)) ?? [];
        const next = id ? end + Number(size) + 2 : end + 1;
        if (unread.length < next) break;
        questions.shift()?.resolve(id ? { id, content: unread.subarray(end + 1, next - 1) } : undefined);
        unread = unread.subarray(next);
      }
    });
    child.stderr.resume();
    child.stdin.on("error", () => {});
    child.on("error", fail).on("close", fail);
    return { child, questions, idle: setTimeout(retire, IDLE_MS).unref() };
  }
}
