import type { Omission } from "../../contract/replies.ts";

/** Some fields of a value, and what they leave out. */
interface Piece<Value> {
  fields: Partial<Value>;
  omitted: Omission[];
}

/** Shows more the higher `limit` is: its bare minimum at 0, and any texts of `limit` characters in all whole. */
export type Part<Value> = (limit: number) => Piece<Value>;

type Fitted<Value> = Value & { omitted: Omission[] };

function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

function compose<Value>(pieces: Piece<Value>[]): Fitted<Value> {
  const omitted = pieces.flatMap((piece) => piece.omitted);
  return Object.assign({}, ...pieces.map((piece) => piece.fields), { omitted });
}

/**
 * Joins the parts into one value of at most `maxBytes` of JSON, unless their bare minimum is more.
 * In order, each goes in whole if it fits. One that must be cut anyway takes half of the room, so that it cannot
 * starve all that follow, and then what they leave.
 */
export function fitParts<Value>(parts: Part<Value>[], maxBytes: number): Fitted<Value> {
  const fullest = parts.map((part) => part(maxBytes));
  if (jsonBytes(compose(fullest)) <= maxBytes) return compose(fullest);
  const pieces = parts.map((part) => part(0));
  if (jsonBytes(compose(pieces)) > maxBytes) return compose(pieces);

  function putIfFits(index: number, piece: Piece<Value> | undefined, bytes: number): boolean {
    if (!piece || jsonBytes(compose(pieces.with(index, piece))) > bytes) return false;
    pieces[index] = piece;
    return true;
  }

  for (const share of [1 / 2, 1]) {
    for (const [index, part] of parts.entries()) {
      if (putIfFits(index, fullest[index], maxBytes)) continue;
      const used = jsonBytes(compose(pieces));
      const bytes = used + (maxBytes - used) * share;
      for (let fits = 0, tooMuch = maxBytes; tooMuch - fits > 1; ) {
        const limit = Math.floor((fits + tooMuch) / 2);
        if (putIfFits(index, part(limit), bytes)) fits = limit;
        else tooMuch = limit;
      }
    }
  }
  return compose(pieces);
}
