import { NetworkError } from "../../network/errors.ts";
import { fetchOnce } from "../../network/fetch.ts";
import { throughProxy } from "../../network/proxy.ts";
import { VERSION } from "../../version.ts";
import { ForgeError } from "./forge.ts";

const TIMEOUT_MS = 30_000;
const MAX_REPLY_BYTES = 32 * 1024 * 1024;

export interface Reply {
  /** The address that answered. */
  url: string;
  status: number;
  headers: Headers;
  /** Undefined when the body is not JSON. */
  json: unknown;
}

interface Message extends Pick<RequestInit, "method" | "body"> {
  headers?: Record<string, string>;
  timeoutMs?: number;
}

async function readJson({ body }: Response, url: string): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES)
      throw new ForgeError(`${new URL(url).host} answered with more than 32 MiB. Check any proxy before it.`);
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

/** One whole exchange, bounded in time and size, which follows no redirect. Aborting rejects with the signal's reason. */
export async function exchange(url: string, message: Message, signal: AbortSignal): Promise<Reply> {
  const { timeoutMs = TIMEOUT_MS, headers, ...rest } = message;
  const { host } = new URL(url);
  signal.throwIfAborted();
  const limit = new AbortController();
  const abort = (): void => limit.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal.addEventListener("abort", abort);
  try {
    const response = await fetchOnce(url, {
      ...rest,
      headers: { accept: "application/json", "user-agent": `chorus/${VERSION}`, ...headers },
      signal: limit.signal,
    });
    return { url, status: response.status, headers: response.headers, json: await readJson(response, url) };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof ForgeError) throw error;
    const cause = limit.signal.aborted
      ? new NetworkError(`no answer in ${timeoutMs / 1000} s${throughProxy(url)}`, "other")
      : NetworkError.from(error);
    throw new ForgeError(cause.explain(host, "Check that it is up, and that the daemon's machine reaches it."));
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}
