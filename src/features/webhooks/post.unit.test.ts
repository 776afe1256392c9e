import { expect, onTestFinished, test } from "vitest";
import { answerWith, startReceiver } from "../../../test/support/receiver.ts";
import { post } from "./post.ts";

async function receiver() {
  const started = await startReceiver();
  onTestFinished(started.close);
  return started;
}

const send = (url: string, allow = ["127.0.0.1"], signal = new AbortController().signal) =>
  post(url, { headers: {}, body: "退款" }, allow, signal);

test("an address that is not listed gets no request, however it is spelled or reached", async () => {
  const [first, second] = [await receiver(), await receiver()];
  for (const host of ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
    expect(await send(`http://${host}:${second.port}/`, []), host).toMatchObject({ problem: "address_refused" });

  first.replies.push(answerWith(307, { location: second.url }));
  expect(await send(`http://localhost:${first.port}/`, ["localhost"])).toMatchObject({ problem: "address_refused" });
  expect([first.requests.length, second.requests.length]).toEqual([1, 0]);
});

test("a redirect that repeats the POST is followed, without the URL's password if it leads elsewhere", async () => {
  const [first, second] = [await receiver(), await receiver()];
  first.replies.push(answerWith(308, { location: second.url }));
  expect(await send(first.url.replace("//", "//me:p%40ss@"))).toEqual({ httpStatus: 200, problem: null });
  expect(first.requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
  expect(second.requests.map(({ headers, body }) => [headers.authorization, body])).toEqual([[undefined, "退款"]]);

  first.replies.push(answerWith(302, { location: second.url }), answerWith(307, { location: "file:///tmp" }));
  first.replies.push(...Array(4).fill(answerWith(307, { location: "/again" })));
  for (const httpStatus of [302, 307, 307])
    expect(await send(first.url)).toEqual({ httpStatus, problem: "bad_redirect" });
});

test("each way of failing is named, and an answer's body is not waited for", async () => {
  const { url, replies } = await receiver();
  const limit = new AbortController();
  replies.push(
    (response) => response.writeHead(202).write("and it never ends"),
    (response) => response.destroy(),
    answerWith(429, { "retry-after": new Date(Date.now() + 600_000).toUTCString() }),
    () => limit.abort(),
  );
  expect(await send(url)).toEqual({ httpStatus: 202, problem: null });
  expect(await send(url)).toEqual({ httpStatus: null, problem: "unreachable" });
  expect(await send(url)).toMatchObject({ problem: "error_status", retryAfterSeconds: expect.closeTo(600, -2) });
  expect(await send(url, undefined, limit.signal)).toEqual({ httpStatus: null, problem: "timeout" });
  expect(await send(url.replace("http", "https"))).toEqual({ httpStatus: null, problem: "tls" });
});
