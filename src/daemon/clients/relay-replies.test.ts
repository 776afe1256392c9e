import { expect, onTestFinished } from "vitest";
import { awkwardText, readerOf } from "../../../test/support/reading-on.ts";
import { test } from "../../../test/support/world.ts";
import { REPLY_BYTES_HEADER } from "../../contract/replies.ts";
import { Relay } from "./relay.ts";

test.for(["40000", "8000", "all"])(
  "the relay's own replies keep to the limit %s, and can be read on",
  async (limit, { world }) => {
    const { key } = await world.agent();
    const output = awkwardText(60_000);
    const submitted = {
      uuid: "task",
      status: "to_verify",
      round: 1,
      warnings: output.split("\n"),
      next: "End your turn.",
    };
    const texts = { chorus_run_checks: output, chorus_finish_task: JSON.stringify(submitted) };
    const relay = new Relay({ url: "http://localhost", key }, "turn", async ({ name }) => ({ text: texts[name] }));
    const url = await relay.open();
    onTestFinished(() => relay.close());
    // Only the list of tools is the server's to give, and that server runs in this process.
    const send = (path, init) => (init.body.includes("tools/list") ? world.send(path, init) : fetch(url, init));
    const reader = await readerOf(send, key, { [REPLY_BYTES_HEADER]: limit });

    expect(await reader.whole("chorus_run_checks")).toBe(output);
    const first = await reader.first("chorus_finish_task");
    expect(first).toMatchObject({ status: "to_verify", round: 1, next: submitted.next });
    expect(await reader.join(first)).toEqual(submitted);
  },
);
