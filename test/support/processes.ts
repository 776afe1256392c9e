import type { ChildProcess } from "node:child_process";

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface Watched {
  child: ChildProcess;
  /** Standard output and standard error so far, as they arrived. */
  output(): string;
  exited: Promise<Exit>;
  /** Rejects, with the output, if the process ends before it has printed a match. */
  printed(pattern: RegExp): Promise<RegExpExecArray>;
  end(signal: NodeJS.Signals): Promise<Exit>;
}

/** Collects what a child prints, and sees to it that the child does not outlive this process. */
export function watch(child: ChildProcess): Watched {
  let output = "";
  const waiting = new Set<() => void>();
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text) => {
      output += text;
      for (const check of waiting) check();
    });
  }

  const kill = () => child.kill();
  process.once("exit", kill);
  const exited = new Promise<Exit>((resolve) => {
    child.on("error", (error) => {
      output += error.message;
    });
    child.on("close", (code, signal) => {
      process.off("exit", kill);
      resolve({ code, signal });
    });
  });

  return {
    child,
    exited,
    output: () => output,
    printed: (pattern) =>
      new Promise((resolve, reject) => {
        function check() {
          const match = pattern.exec(output);
          if (!match) return;
          waiting.delete(check);
          resolve(match);
        }
        waiting.add(check);
        check();
        void exited.then(() => reject(new Error(`The process ended without printing ${pattern}:\n${output}`)));
      }),
    end(signal) {
      child.kill(signal);
      return exited;
    },
  };
}
