import { type CheckResult, isRed, summaryOf } from "../contract/delivery.ts";
import { oneLine } from "../contract/names.ts";
import { isFailedSetup } from "../daemon/checks/checker.ts";
import type { Watcher } from "../daemon/checks/commands.ts";
import type { Base } from "../daemon/checks/settings.ts";
import { type Examination, type Finding, fault, ok } from "./finding.ts";
import { NEVER_ABORTED } from "./site.ts";

const COMMAND_NOT_FOUND = 127;
const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|network is unreachable|name resolution|not resolve host|connection refused|dns error|no such host/i;

function remedyFor(result: CheckResult, { name, settings }: Base): string {
  const { status, exitCode, output } = result;
  if (status === "timed_out")
    return "If it waits for input or for changes, use a command that ends. Otherwise raise timeoutMinutes in chorus.yaml.";
  if (exitCode === COMMAND_NOT_FOUND)
    return "A program is missing. Install it on this machine's PATH, or have setup in chorus.yaml install it.";
  if (isFailedSetup(result) && NO_NETWORK.test(output))
    return "Setup could not reach a server. Check this machine's network. The sandbox hides your home folder, so name a proxy or a mirror in the environment, as with HTTPS_PROXY, GOPROXY or PIP_INDEX_URL. One whose address holds a password is kept out of the sandbox: list a settings file that names it, such as .npmrc, under copy.";
  if (isFailedSetup(result))
    return `Mend setup in chorus.yaml, or the manifests on ${name}. The sandbox hides your home folder, so a private registry needs its settings under copy.`;
  if (!settings.network && NO_NETWORK.test(output))
    return "Checks have no network. If this one needs it, or a service on this machine, add network: true to chorus.yaml.";
  return `Mend it on ${name}, or change the check in chorus.yaml. If it passes in your checkout, it needs something that is not committed: have setup make that, or list it under copy.`;
}

const watcher: Watcher = {
  signal: NEVER_ABORTED,
  output(entry) {
    if (entry.type === "tool_call") console.log(`  Running ${oneLine(entry.text)}`);
    if (entry.type === "notice") console.log(`  ${oneLine(entry.text)}`);
  },
};

function findingOf(result: CheckResult, base: Base): Finding {
  if (isRed(result)) return { ...fault(summaryOf(result), remedyFor(result, base)), output: result.output };
  return ok(`${result.command} passed in ${result.seconds} s.`);
}

/** Runs setup and the checks as a job would: on a clean checkout of the base, in the sandbox. */
export const CHECKS: Examination = {
  subject: "Checks",
  async examine({ clone, allow, bases }) {
    if (allow !== "all" && !(await clone.shell.hasSandbox())) return [];
    const findings: Finding[] = [];
    for (const base of bases) {
      if (base instanceof Error) continue;
      const { commit, settings } = base;
      const results = await clone.checker.ofRepository(commit, settings, watcher, { once: true, afresh: true });
      findings.push(...results.map((result) => findingOf(result, base)));
      if (results.length === 0 && settings.setup) findings.push(ok(`${settings.setup} passed.`));
    }
    return findings;
  },
};
