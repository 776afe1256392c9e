import { randomUUID } from "node:crypto";
import { isRecord } from "../../contract/collections.ts";
import { callToContinue, callToRead, parsePlace, restAt } from "../../contract/kept-replies.ts";
import { type Cut, fitsWithin, type Reply, shortenReply, textOf } from "../../contract/shortening.ts";

function parseReply(text: string): Reply {
  try {
    const parsed: unknown = JSON.parse(text);
    return isRecord(parsed) ? parsed : text;
  } catch {
    return text;
  }
}

function fitted(reply: Reply, limit: number, callFor: (cut: Cut) => string): string {
  const text = textOf(reply);
  return fitsWithin(text, limit) ? text : textOf(shortenReply(reply, limit, callFor).shown);
}

/** The replies that the daemon makes itself in one turn. They are shortened as the server's are, and kept here. */
export class OwnReplies {
  readonly #kept = new Map<string, Reply>();

  /** The text itself if it is within the limit. */
  fit(text: string, limit: number): string {
    if (fitsWithin(text, limit)) return text;
    const [replyId, whole] = [randomUUID().slice(0, 8), parseReply(text)];
    this.#kept.set(replyId, whole);
    return fitted(whole, limit, (cut) => callToRead({ replyId, ...cut }));
  }

  /** The answer to `chorus_read_more`, or undefined if it is the server's to give. */
  readFrom(from: string, limit: number): string | undefined {
    const place = parsePlace(from);
    const rest = place && restAt(this.#kept.get(place.replyId), place);
    if (rest === undefined) return undefined;
    return fitted({ from, rest }, limit, (cut) => callToContinue({ from, rest }, cut));
  }
}
