import { once } from "node:events";
import { connect } from "node:net";
import { expect, test, vi } from "vitest";
import { listen } from "./listen.ts";

test("closing answers the request under way, then cuts streams and idle sockets without waiting", async () => {
  let answer = () => {};
  const http = await listen(
    (request, response) => {
      if (request.method === "GET") response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n");
      else response.write("begun, ");
      if (request.method === "POST") answer = () => response.end("done");
    },
    "127.0.0.1",
    0,
  );
  const url = `http://127.0.0.1:${http.port}`;
  const silent = connect(http.port, "127.0.0.1");
  await once(silent, "connect");
  const stream = await fetch(url);
  const write = await fetch(url, { method: "POST" });

  // With the deadline on a clock that stands still, only cutting the stream can end the wait.
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const closed = http.close();
  vi.useRealTimers();
  await new Promise((resolve) => setTimeout(resolve, 100));
  answer();

  expect(await write.text()).toBe("begun, done");
  await Promise.all([closed, once(silent, "close"), expect(stream.text()).rejects.toThrow()]);
});
