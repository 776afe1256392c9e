import type { Printable, Written } from "./printable.ts";

type Reply = Written | { failure: string };

/** The worker's side of `ask`. */
export function answerWith(write: (printable: Printable) => Promise<Written>): void {
  addEventListener("message", async ({ data }: MessageEvent<Printable>) => {
    const reply: Reply = await write(data).catch((error: unknown) => ({ failure: String(error) }));
    postMessage(reply);
  });
}

/** Has a worker write the file, which leaves the page usable meanwhile, and then ends it. */
export function ask(worker: Worker, printable: Printable): Promise<Written> {
  return new Promise<Written>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<Reply>) =>
      "failure" in data ? reject(new Error(data.failure)) : resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
    worker.postMessage(printable);
  }).finally(() => worker.terminate());
}
