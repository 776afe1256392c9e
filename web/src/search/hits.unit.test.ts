import { expect, test } from "vitest";
import { splitAtHits } from "./hits.ts";

test.for([
  ["cafe", "Café menu", "[Café] menu"],
  ["cafe", "Cafe\u0301 menu", "[Cafe\u0301] menu"],
  ["strasse", "Straßenkarte", "[Straße]nkarte"],
  ["service", "auth.service.ts", "auth.[service].ts"],
  ["header", "parseHTTPHeader", "parseHTTP[Header]"],
  ["登录", "修复用户登录超时问题", "修复用户[登录]超时问题"],
  ["card tok", "😀 Token of a card, not discarded tokens", "😀 [Tok]en of a [card], not discarded [tok]ens"],
  ["re retry", "Retry", "[Retry]"],
  ["(.* %", "(.* 100%", "(.* 100%"],
  ["a", "", ""],
])("the query %j marks in %j what the server matched", ([query = "", text = "", marked]) => {
  expect(
    splitAtHits(text, query)
      .map((piece) => (piece.isHit ? `[${piece.text}]` : piece.text))
      .join(""),
  ).toBe(marked);
});
