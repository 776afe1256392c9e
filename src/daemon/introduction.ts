import { distinct } from "../contract/collections.ts";
import { MODEL_KINDS, type ModelKind } from "../contract/delivery.ts";
import { VERSION } from "../version.ts";
import type { Allow } from "./choices.ts";
import type { Clone } from "./clone.ts";
import { backendsIn, caveatsOf, choicesIn, type Lineup, titleOf } from "./lineup.ts";
import { say } from "./log.ts";

const ALLOWED: Record<Allow, string> = {
  chorus: "Chorus's tools and reading",
  edits: "Chorus's tools, file edits, checks in a sandbox, and what the client's own settings allow",
  all: "any command",
};

const DUTIES: Record<ModelKind, string> = { conversation: "Plans", build: "Builds", review: "Reviews" };

interface Settings {
  url: string;
  lineup: Lineup;
  allow: Allow;
  folder: string;
  workers: number;
}

/** Prints what the daemon will do, and what may keep it from that. `clone` is undefined outside a git repository. */
export async function introduce(
  { url, lineup, allow, folder, workers }: Settings,
  clone: Clone | undefined,
): Promise<void> {
  const kinds: readonly ModelKind[] = clone ? MODEL_KINDS : ["conversation"];
  const clients = backendsIn(lineup, kinds).map((backend) => ({ backend, location: backend.locate() }));
  const choices = choicesIn(lineup, kinds);
  const isPlain = choices.length === 1 && !choices[0]?.model;
  const sandbox = await clone?.sandbox.locate();
  const work = clone
    ? `up to ${workers} models at once, in worktrees under ${clone.folder}`
    : "in place, one conversation at a time, with no workers, checks or commits: this is not a git repository";
  const rows: [label: string, text: string][] = [
    ["Server", url],
    ...clients.map(({ backend, location }): [string, string] => [
      "Client",
      `${backend.title} (${location instanceof Error ? "not found" : location})`,
    ]),
    ...(isPlain ? [] : kinds).map((kind): [string, string] => [
      DUTIES[kind],
      lineup[kind].map(titleOf).join("; at its limit, "),
    ]),
    ["Directory", folder],
    ["Works", work],
    ["Allows", `${allow}: ${ALLOWED[allow]}`],
  ];
  console.log(
    `\nChorus daemon ${VERSION}\n\n${rows.map(([label, text]) => `  ${label.padEnd(11)}${text}\n`).join("")}`,
  );

  for (const { backend, location } of clients) {
    const isFirstChoice = kinds.some((kind) => lineup[kind][0]?.backend.name === backend.name);
    if (location instanceof Error)
      say(
        "warning",
        `${location.message} Until then ${isFirstChoice ? "every turn of it fails" : "it cannot stand in"}.`,
      );
  }
  for (const caveat of distinct(clients.flatMap(({ backend }) => caveatsOf(lineup, backend, allow))))
    say("warning", caveat);
  if (sandbox instanceof Error)
    say(
      "warning",
      allow === "all" ? `A criterion's check always needs the sandbox. ${sandbox.message}` : sandbox.message,
    );
  if (allow === "all")
    say(
      "warning",
      "With --allow all, any text that the agent reads can make it run any command as this user, with this user's files and credentials. Use a container or a machine that you can afford to lose.",
    );
}
