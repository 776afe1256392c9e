import { RequestError, type StopReason } from "@agentclientprotocol/sdk/unstable";
import { messageOf } from "../../../client/errors.ts";
import { isRecord } from "../../../contract/collections.ts";
import { causeOf, type Failure } from "../../../host/failure.ts";
import type { AcpAgent } from "./agent.ts";

/** What an agent's stop reasons and errors mean. */

/** A failure that the daemon has found itself. */
export class Failed extends Error {
  constructor(readonly failure: Failure) {
    super(failure.words);
  }
}

const STOPS: Record<Exclude<StopReason, "end_turn">, Failure> = {
  max_tokens: { words: "The model's reply reached its limit of tokens.", cause: "cut_short" },
  max_turn_requests: { words: "It reached its cap on requests in one turn, or found itself in a loop." },
  refusal: { words: "The model refused to go on." },
  cancelled: { words: "It cancelled the turn by itself." },
};

export function failureOfStop(reason: Exclude<StopReason, "end_turn">, agent: AcpAgent): Failure {
  if (reason === "max_tokens" && agent.overflowsAtMaxTokens)
    return { words: "Its context is full.", cause: "overflow" };
  return Object.hasOwn(STOPS, reason) ? STOPS[reason] : { words: `It stopped for an unknown reason (${reason}).` };
}

/** The message is often only "Internal error", with the provider's words in the data. */
function wordsOf({ message, data }: RequestError): string {
  const detail = isRecord(data) ? (data.details ?? data.message ?? data.error) : data;
  const text = typeof detail === "string" ? detail : (JSON.stringify(detail) ?? "");
  return message.includes(text) ? message : `${message}: ${text}`;
}

export function failureOfError(error: unknown, { signIn }: AcpAgent): Failure {
  if (error instanceof Failed) return error.failure;
  if (!(error instanceof RequestError)) return { words: messageOf(error) };
  const words = wordsOf(error);
  // Gemini CLI gives the provider's HTTP status as the code.
  const failure = { words, status: error.code > 0 ? error.code : undefined };
  // Some agents use this code for any error of theirs.
  const isSignedOut = error.code === RequestError.authRequired().code && (causeOf(failure) ?? "account") === "account";
  return isSignedOut ? { words: `It is not signed in. ${signIn} It said: ${words}`, cause: "account" } : failure;
}
