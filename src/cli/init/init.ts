import { readConfig, savedCloneOf } from "../../client/config.ts";
import { saveClone } from "../../client/save.ts";
import { readBase } from "../../daemon/checks/settings.ts";
import { BACKEND_NAMES, type BackendName, DEFAULT_ALLOW, DEFAULT_BACKEND } from "../../daemon/choices.ts";
import { backendNamed } from "../../daemon/clients/backends.ts";
import { lineupOf } from "../../daemon/lineup.ts";
import { baseWithDraft } from "../../init/draft.ts";
import { examine, settingsWork } from "../../init/examinations.ts";
import { type Checkout, withCheckout } from "../../init/site.ts";
import { ask } from "../ask.ts";
import { acpCommandOf, choose, placeOf } from "../daemon-settings.ts";
import type { InitFlags } from "./flags.ts";
import { linkProject } from "./project.ts";
import { settleDraft, showDraft } from "./settings-file.ts";
import { signIn } from "./sign-in.ts";

/** With no client installed it is the usual one, which the examination then misses. */
async function chooseClient({ client, acpCommand, yes }: InitFlags, root: string): Promise<BackendName> {
  // The variable may go on to name a model and stand-ins, which the daemon reads for itself.
  const inEnvironment = process.env.CHORUS_BACKEND?.split(/[:,]/)[0] || undefined;
  const given = client ?? (acpCommand === undefined ? inEnvironment : "acp");
  if (given !== undefined) return choose("--client (CHORUS_BACKEND)", given, BACKEND_NAMES);
  const saved = savedCloneOf(readConfig(), root)?.client;
  if (saved === "acp") return saved;
  const installed = BACKEND_NAMES.filter((name) => name !== "acp" && !(backendNamed(name).locate() instanceof Error));
  const former = installed.find((name) => name === saved);
  if (former || yes || installed.length <= 1) return former ?? installed[0] ?? DEFAULT_BACKEND;
  const choices = installed.map((value) => ({ value, name: backendNamed(value).title }));
  return ask("Give --client, or --yes.", ({ select }) => select({ message: "Client", choices }));
}

async function setUp(flags: InitFlags, checkout: Checkout): Promise<void> {
  const { repository } = checkout.clone;
  const client = await chooseClient(flags, repository.root);
  const acpCommand = acpCommandOf(flags, repository.root);
  const lineup = lineupOf(backendNamed(client, acpCommand));
  const { uuid: agentUuid, url, key, reviewer } = await signIn(flags, checkout);
  await saveClone({ folder: repository.root, agentUuid, client, acpCommand });
  const keys = { connection: { url, key }, reviewerKey: reviewer?.key };
  const project = await linkProject(flags, checkout, keys.connection);
  console.log();

  const baseName = project.baseBranch ?? checkout.identity.defaultBase;
  const committed = await readBase(repository, baseName).catch((error: Error) => error);
  const draft = committed instanceof Error ? undefined : await showDraft(repository, committed);
  const base =
    committed instanceof Error || !draft
      ? committed
      : await baseWithDraft(repository, committed, draft).catch((error: Error) => error);
  const findings = await examine({ ...checkout, lineup, keys, projects: [project], bases: [base] });
  console.log();

  const hasPassed = settingsWork(findings);
  if (draft && !(await settleDraft(flags, repository, { draft, base: baseName, hasPassed }))) return;
  const daemon = checkout.allow === DEFAULT_ALLOW ? "chorus daemon" : `chorus daemon --allow ${checkout.allow}`;
  console.log(
    process.exitCode
      ? "Mend the fault above. chorus doctor then checks again."
      : `All is set up. Run ${daemon} here, and add an idea at ${url}/projects/${project.uuid}`,
  );
}

/** `chorus init`. Each step keeps what an earlier run did. */
export function init(flags: InitFlags): Promise<void> {
  return withCheckout(placeOf(flags), (checkout) => setUp(flags, checkout));
}
