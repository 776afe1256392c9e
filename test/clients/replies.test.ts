import { describe, expect } from "vitest";
import { parseCall } from "../../src/contract/replies.ts";
import { awkwardText } from "../support/reading-on.ts";
import { DRIVERS } from "./support/drivers.ts";
import { jsonIn, type Step } from "./support/model.ts";
import { test } from "./support/stage.ts";

/** Makes the call that the last reply names, until one names none. */
const readOn: Step = ({ results }) => {
  const [next] = jsonIn(results.at(-1)).omitted ?? [];
  return next ? parseCall(next.call) : "Done.";
};

describe.each(DRIVERS)("$title", (driver) => {
  test("gives its model every part of a long document uncut", async ({ team, model, machine }) => {
    // Plain text fills a reply's text almost to the limit, and the rest is what clients measure differently.
    const content = "Plain words, and no line break. ".repeat(1500) + awkwardText(30_000) + "重试".repeat(8000);
    const { uuid: documentUuid } = await team.lead.api.createDocument({
      projectUuid: team.projectUuid,
      type: "prd",
      title: "Long",
      content,
    });
    driver.offline(machine, model);
    await machine.install(driver.client, await team.agent());
    model.script("READ", [{ tool: "chorus_get_document", args: { documentUuid } }, ...Array(30).fill(readOn)]);

    await driver.run(machine, "READ");

    expect(model.failures).toEqual([]);
    const parts = model.requestsOf("READ").at(-1).results.map(jsonIn);
    expect(parts.length).toBeGreaterThan(3);
    expect(parts.map((part) => part.content).join("")).toBe(content);
  });
});
