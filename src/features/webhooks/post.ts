import type { LookupAddress } from "node:dns";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import type { LookupFunction } from "node:net";
import { secondsToRetry } from "../../contract/time.ts";
import type { WebhookProblem } from "../../contract/webhooks.ts";
import { VERSION } from "../../version.ts";
import { AddressRefused, resolvePermitted } from "./address-guard.ts";

const MAX_REDIRECTS = 3;
/** The others ask for a GET, which would lose the message. */
const REPEATS_THE_POST = [307, 308];

export interface Payload {
  headers: Record<string, string>;
  body: string;
}

export interface Answer {
  httpStatus: number | null;
  /** Null when the receiver has taken the message. */
  problem: WebhookProblem | null;
  retryAfterSeconds?: number;
}

function pinnedTo(addresses: LookupAddress[]): LookupFunction {
  return (_, __, found) => process.nextTick(found, null, addresses);
}

/** Resolves as the answer's headers arrive. Its body is never read. */
function request(url: URL, { headers, body }: Payload, addresses: LookupAddress[], signal: AbortSignal) {
  const options = {
    method: "POST",
    headers: { ...headers, "user-agent": `Chorus/${VERSION}`, "content-length": Buffer.byteLength(body) },
    agent: false,
    lookup: pinnedTo(addresses),
    autoSelectFamily: true,
    signal,
  };
  return new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = (url.protocol === "https:" ? https : http).request(url, options, (response) => {
      resolve(response);
      response.destroy();
    });
    outgoing.on("error", reject).on("close", () => reject(new Error("The connection ended without an answer.")));
    outgoing.end(body);
  });
}

function secondsAsked(retryAfter?: string): number | undefined {
  const seconds = secondsToRetry(retryAfter);
  return seconds > 0 ? seconds : undefined;
}

function problemOf(error: NodeJS.ErrnoException): WebhookProblem {
  if (error instanceof AddressRefused) return "address_refused";
  if (error.syscall === "getaddrinfo") return "unknown_host";
  return /CERT|SSL|TLS|SIGNATURE|EPROTO/.test(String(error.code)) ? "tls" : "unreachable";
}

/** One try, which `signal` ends as a timeout. The guard judges each address on the way. Never throws. */
export async function post(
  to: string,
  payload: Payload,
  allow: readonly string[],
  signal: AbortSignal,
): Promise<Answer> {
  try {
    for (let url = new URL(to), redirects = 0; ; redirects++) {
      const addresses = await resolvePermitted(url, allow, signal);
      const { statusCode: httpStatus = 0, headers } = await request(url, payload, addresses, signal);
      if (httpStatus >= 200 && httpStatus < 300) return { httpStatus, problem: null };
      if (httpStatus < 300 || httpStatus >= 400)
        return { httpStatus, problem: "error_status", retryAfterSeconds: secondsAsked(headers["retry-after"]) };

      const next = REPEATS_THE_POST.includes(httpStatus) && headers.location && URL.parse(headers.location, url.href);
      if (!next || ![url.protocol, "https:"].includes(next.protocol) || redirects === MAX_REDIRECTS)
        return { httpStatus, problem: "bad_redirect" };
      url = next;
    }
  } catch (error) {
    return { httpStatus: null, problem: signal.aborted ? "timeout" : problemOf(error as Error) };
  }
}
