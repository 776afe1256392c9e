import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { causeOf, endOf } from "./failure.ts";

beforeEach(() => void vi.useFakeTimers({ now: new Date(2026, 2, 2, 23, 0), toFake: ["Date"] }));
afterEach(() => void vi.useRealTimers());

test.for([
  ["Too many requests. Retry after 10 seconds.", 10],
  ["Rate limit reached. Please try again in 1m30.2s.", 91],
  ["Please try again in 250ms.", 1],
  ["retry-after: 45", 45],
  ["You're out of credits for now. Resets in 2 hours and 5 minutes.", 7500],
  ["You’ve hit your usage limit. Try again at 11:40 PM.", 41 * 60],
  ["You’ve hit your usage limit. Try again at Mar 3rd, 2026 12:40 AM.", 101 * 60],
  ["You’ve hit your usage limit. Try again at 10:40 PM.", undefined],
  ["exceeded retry limit, last status: 429 Too Many Requests", undefined],
  ["API Error: Repeated 529 Overloaded errors.", undefined],
  ["⚠️ API rate limit reached. Please try again later.", undefined],
] as const)("%j is a limit, with a wait of %s s", ([words, retryAfterSeconds]) => {
  expect(endOf("Client", { words })).toEqual({ outcome: "limited", error: `Client: ${words}`, retryAfterSeconds });
});

test.for([
  [{ words: "Your credit balance is too low.", status: 400 }, "account"],
  [{ words: "You exceeded your current quota, please check your plan and billing details.", status: 429 }, "account"],
  [{ words: "Signed out. Try again in 5 minutes.", status: 401 }, "account"],
  [{ words: "prompt is too long: 250000 tokens > 200000 maximum", status: 400 }, "overflow"],
  [{ words: "Context overflow: prompt too large for the model." }, "overflow"],
  [{ words: "API Error: 400 messages.3: a tool_use block has no tool_result" }, "bad_request"],
  [{ words: "LLM request failed: provider rejected the request schema or tool payload." }, "bad_request"],
  [{ words: "connect ECONNREFUSED 127.0.0.1:429" }, undefined],
  [{ words: "TypeError at /opt/client/main.js:503:12, request req-529-400" }, undefined],
  [{ words: "The download failed on every retry after 3 attempts." }, undefined],
] as const)("waiting does not mend %j, whose cause is %s", ([failure, cause]) => {
  expect([endOf("Client", failure).outcome, causeOf(failure)]).toEqual(["failed", cause]);
});
