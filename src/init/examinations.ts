import { hindrancesIn } from "../client/codex-config.ts";
import { messageOf } from "../client/errors.ts";
import { holderOf, type Identity, whoAmI } from "../client/identity.ts";
import { oneLine } from "../contract/names.ts";
import { type Permission, PRESETS, REVIEWER_PERMISSIONS } from "../contract/permissions.ts";
import { indented, quoted } from "../contract/text.ts";
import { differenceFromCheckout, hasChecks } from "../daemon/checks/settings.ts";
import { readUsersConfig } from "../daemon/clients/codex-settings.ts";
import { Remote } from "../daemon/git/remote.ts";
import { backendsIn, caveatsOf } from "../daemon/lineup.ts";
import { CHECKS } from "./checks.ts";
import { draftInCheckout } from "./draft.ts";
import { type Examination, type Finding, fault, isFault, ok, warning } from "./finding.ts";
import { NEVER_ABORTED, type Site } from "./site.ts";

const RUN_INIT = "Run chorus init.";

function lacking(
  { name, permissions }: Identity,
  needed: Permission[],
  consequence: string,
): [string, string] | undefined {
  const missing = needed.filter((permission) => !permissions.includes(permission));
  if (missing.length === 0) return undefined;
  return [`${name} ${consequence}.`, `Give it ${missing.join(", ")} in Settings.`];
}

const AGENT: Examination = {
  subject: "Agent",
  async examine({ keys }) {
    if (keys instanceof Error) throw keys;
    const agent = await whoAmI(keys.connection);
    const cannotBuild = lacking(agent, PRESETS.developer_agent, "cannot build tasks");
    if (cannotBuild) return [fault(...cannotBuild)];
    const cannotPlan = lacking(agent, ["idea:write", "proposal:write"], "cannot plan ideas");
    return [cannotPlan ? warning(...cannotPlan) : ok(`${agent.name}, at ${keys.connection.url}.`)];
  },
};

const REVIEWER: Examination = {
  subject: "Reviewer",
  async examine({ keys }) {
    if (keys instanceof Error) return [];
    const { connection, reviewerKey } = keys;
    if (!reviewerKey) {
      const agent = await whoAmI(connection);
      if (agent.permissions.includes("task:admin")) return [ok(`${agent.name} reviews, in sessions of their own.`)];
      return [warning("There is none, so each task waits for you.", "Run chorus init, without CHORUS_API_KEY.")];
    }
    const reviewer = await holderOf({ url: connection.url, key: reviewerKey });
    if (!reviewer) return [fault(`${connection.url} does not accept the reviewer's key.`, RUN_INIT)];
    const cannotVerify = lacking(reviewer, REVIEWER_PERMISSIONS, "cannot review tasks");
    return [cannotVerify ? fault(...cannotVerify) : ok(`${reviewer.name}.`)];
  },
};

const PROJECT: Examination = {
  subject: "Project",
  async examine({ keys, projects }) {
    if (keys instanceof Error) return [];
    if (projects instanceof Error) throw projects;
    if (projects.length === 0) return [fault("No project is linked to this repository.", RUN_INIT)];
    return projects.map(({ name, baseBranch, verifier }) =>
      verifier === "human"
        ? warning(
            `In ${quoted(name)} only people verify, so each task waits for you.`,
            "To let the reviewer verify, change the policy in the project's settings.",
          )
        : ok(`${quoted(name)} is built here, from ${baseBranch}.`),
    );
  },
};

/** Whichever client the daemon runs, since Codex may be run by hand. */
function codexFindings(): Finding[] {
  try {
    const { path, config } = readUsersConfig(process.env);
    return hindrancesIn(path, config).map(({ text, remedy }) => warning(text, remedy));
  } catch (error) {
    return [warning(messageOf(error))];
  }
}

const CLIENT: Examination = {
  subject: "Client",
  async examine({ lineup, allow }) {
    const findings = backendsIn(lineup).flatMap((backend) => {
      const location = backend.locate();
      if (location instanceof Error) return fault(location.message, "To use another client, run chorus init --client.");
      const caveats = caveatsOf(lineup, backend, allow);
      return [ok(`${backend.title}, at ${location}.`), ...caveats.map((caveat) => warning(caveat))];
    });
    return [...findings, ...codexFindings()];
  },
};

const SANDBOX: Examination = {
  subject: "Sandbox",
  async examine({ clone, allow }) {
    const location = await clone.sandbox.locate();
    if (!(location instanceof Error)) return [ok(`${location}.`)];
    return [allow === "all" ? warning(`A criterion's check needs it. ${location.message}`) : fault(location.message)];
  },
};

const SETTINGS: Examination = {
  subject: "Settings",
  examine: async ({ clone: { repository }, bases }) =>
    bases.map((base) => {
      if (base instanceof Error) return fault(base.message);
      if (!base.text)
        return warning(
          `${base.name} has no chorus.yaml, so nothing is installed or tested.`,
          "Run chorus init, or write one.",
        );
      const difference = draftInCheckout(repository) && differenceFromCheckout(repository, base);
      if (difference) return warning(difference, `If yours is the right one, commit it on ${base.name}.`);
      if (hasChecks(base)) return ok(`chorus.yaml has ${Object.keys(base.settings.checks).join(", ")}.`);
      return warning("chorus.yaml has no checks, so nothing is tested.", "Add one, as in checks: {test: npm test}.");
    }),
};

const REMOTE: Examination = {
  subject: "Remote",
  async examine({ clone, bases }) {
    const findings: Finding[] = [];
    for (const base of bases) {
      if (base instanceof Error) continue;
      const remote = Remote.sharing(clone.repository, base, NEVER_ABORTED);
      await remote?.requireAccess(base.commit);
      findings.push(
        ok(
          remote
            ? `${remote.name} takes Chorus's branches.`
            : "chorus.yaml names none, so Chorus's branches stay in this clone.",
        ),
      );
    }
    return findings;
  },
};

/** What `chorus init` and `chorus doctor` both look at, in this order. */
export const EXAMINATIONS: Examination[] = [AGENT, REVIEWER, PROJECT, CLIENT, SANDBOX, SETTINGS, REMOTE, CHECKS];

/** Whether the `chorus.yaml` that was examined is known to work. */
export function settingsWork(findings: Map<Examination, Finding[]>): boolean {
  return ![SANDBOX, SETTINGS, CHECKS].some((examination) => findings.get(examination)?.some(isFault));
}

function print(subject: string, { status, text, remedy, output }: Finding): void {
  console.log(`${status.padEnd(9)}${subject.padEnd(10)}${oneLine(text)}`);
  // A terminal would obey the control characters in it.
  if (output) console.log(`\n${indented(output.replace(/[^\P{Cc}\n\t]/gu, ""))}\n`);
  if (remedy) console.log(`${"".padEnd(19)}${remedy}`);
}

/** Prints each finding as it is made, and makes the process exit with 1 if one is a fault. */
export async function examine(site: Site, examinations = EXAMINATIONS): Promise<Map<Examination, Finding[]>> {
  const all = new Map<Examination, Finding[]>();
  for (const examination of examinations) {
    const findings = await examination.examine(site).catch((error) => [fault(messageOf(error))]);
    for (const finding of findings) print(examination.subject, finding);
    if (findings.length === 0) console.log(`skipped  ${examination.subject}`);
    if (findings.some(isFault)) process.exitCode = 1;
    all.set(examination, findings);
  }
  return all;
}
