import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ENDED_WELL, talkTo } from "./support/daemon.ts";
import { DRIVERS } from "./support/drivers.ts";
import type { Machine } from "./support/machine.ts";
import { Refusal } from "./support/model.ts";
import { test } from "./support/stage.ts";

/** OpenCode names a model after its provider, and takes only those that it knows. */
function addOpenCodeModels({ home, write }: Machine): void {
  const path = ".config/opencode/opencode.json";
  const config = JSON.parse(readFileSync(join(home, path), "utf8"));
  Object.assign(config.provider.mock.models, { "first-model": {}, "second-model": {} });
  write(path, config);
}

test.for(["claude-code", "codex", "opencode"])(
  "%s asks the model that --backend names, also in a resumed session, and says which one it cannot find",
  async (client, { team, model, machine }) => {
    DRIVERS.find((driver) => driver.client === client).offline(machine, model);
    if (client === "opencode") addOpenCodeModels(machine);
    const agent = await team.agent("pm", "Builder");
    const talk = await talkTo(team, agent);
    const unknown = { type: "not_found_error", code: "model_not_found", message: "The model no-model does not exist." };
    model.script("WAKE", [
      ({ body }) => (body.model === "no-model" ? new Refusal(404, unknown) : `I am ${body.model}.`),
    ]);

    async function turnWith(name: string, number: number) {
      const backend = `${client}:${client === "opencode" ? "mock/" : ""}${name}`;
      const env = { CHORUS_URL: agent.url, CHORUS_API_KEY: agent.key };
      const daemon = machine.start("chorus", ["daemon", "--backend", backend, "--project", team.projectUuid], { env });
      await daemon.printed(/ online +Builder is/);
      await talk.instruct("WAKE");
      const turn = await talk.ended(number);
      await daemon.end("SIGTERM");
      return turn;
    }

    expect([await turnWith("first-model", 1), await turnWith("second-model", 2)]).toMatchObject([
      ENDED_WELL,
      ENDED_WELL,
    ]);
    expect(model.requests.map(({ body }) => body.model)).toEqual(["first-model", "second-model"]);
    expect(model.requests[1].text).toContain("I am first-model.");
    expect(await turnWith("no-model", 3)).toMatchObject({
      reason: "failed",
      error: expect.stringContaining("no-model"),
    });
  },
);
