import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { z } from "zod";
import { isRecord } from "../../contract/collections.ts";
import { memo } from "../git/memo.ts";
import type { Repository } from "../git/repository.ts";
import { takeBack } from "../git/strays.ts";
import { BrokenBase } from "./broken-base.ts";

/** `chorus.yaml`. It is read from the base branch's commit, so that no agent can change the checks that judge it. */

const FILE = "chorus.yaml";
/** A near miss would otherwise mean that nothing is checked. */
export const SETTINGS_FILE = /^chorus\.ya?ml$/i;

const MOST_CHECKS = 50;

const command = z.string({ error: "must be a command; put it in quotes" }).trim().min(1, "must be a command");
const paths = z.array(
  z
    .string({ error: "must be a path" })
    .trim()
    .min(1, "must be a path")
    .transform((path) => path.replace(/^\.\//, ""))
    .refine(
      (path) => !/^[/~]|^\w:|(?:^|\/)\.\.(?:\/|$)/.test(path),
      "must be a path inside the repository, without .. or a leading /",
    ),
  { error: "must be a list, such as [a, b]" },
);

const schema = z.strictObject(
  {
    setup: command.optional(),
    copy: paths.default([]),
    checks: z
      .record(z.string().max(200), command, {
        error: "must give each check a name and a command, such as test: npm test",
      })
      .refine(
        (checks) => Object.keys(checks).length <= MOST_CHECKS,
        `has more than ${MOST_CHECKS} checks; join some in one command`,
      )
      .default({}),
    timeoutMinutes: z.number({ error: "must be a number above 0, and at most 1440" }).positive().max(1440).default(20),
    network: z.boolean({ error: "must be true or false" }).default(false),
    protect: paths.default([]),
    remote: z.string({ error: "must be the name of a remote" }).optional(),
  },
  { error: "must be keys with values, such as setup: npm ci" },
);

export type Settings = z.output<typeof schema>;

export function parseSettings(text: string, where: string = FILE): Settings {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const refuse = (offset: number, problem: string): BrokenBase =>
    new BrokenBase(`${where}, line ${lineCounter.linePos(offset).line}: ${problem}. Mend it, and commit it there.`);
  const [error] = document.errors;
  if (error) throw refuse(error.pos[0], error.message);

  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document))
        throw refuse(alias.range?.[0] ?? 0, `*${alias.source} names no anchor; put it in quotes`);
    },
  });
  const given: unknown = document.toJS() ?? {};
  // A key with nothing after it is as good as none.
  const { data, error: failure } = schema.safeParse(
    isRecord(given)
      ? Object.fromEntries(Object.entries(given).map(([key, value]) => [key, value ?? undefined]))
      : given,
  );
  if (data) return data;

  function offsetOf(path: PropertyKey[]): number {
    const parent = document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
      : document.getIn(path, true);
    return (isNode(node) && node.range?.[0]) || 0;
  }
  const problems = failure.issues.map((issue): [number, string] => {
    if (issue.code !== "unrecognized_keys")
      return [offsetOf(issue.path), `${issue.path.join(".") || "the file"} ${issue.message}`];
    return [
      offsetOf(issue.keys.slice(0, 1)),
      `${issue.keys[0]} is not a key. The keys are ${Object.keys(schema.shape).join(", ")}`,
    ];
  });
  throw refuse(...problems.reduce((first, problem) => (problem[0] < first[0] ? problem : first)));
}

/** A base branch as it is now. */
export interface Base {
  name: string;
  commit: string;
  settings: Settings;
  /** Of its settings file. */
  text: string;
}

export async function requireBase(repository: Repository, name: string): Promise<string> {
  await takeBack(repository, name);
  const commit = await repository.findBase(name);
  if (commit) return commit;
  throw new BrokenBase(
    `${repository.root} has no branch ${name}. Make it, or choose another base in the project's settings.`,
  );
}

const bases = memo<Base>();

export async function readBase(repository: Repository, name: string): Promise<Base> {
  const { commits } = repository;
  const commit = await requireBase(repository, name);
  return bases(`${name} ${commit}`, async () => {
    const file = (await commits.git.list(["ls-tree", "-z", "--name-only", commit])).find((path) =>
      SETTINGS_FILE.test(path),
    );
    const text = (file && (await commits.read(commit, file))) ?? "";
    return { name, commit, text, settings: parseSettings(text, `${file} on ${name}`) };
  });
}

export function hasChecks({ settings }: Base): boolean {
  return Object.keys(settings.checks).length > 0;
}

/** What to tell a person who has edited the file, and may think that the edit is in force. */
export function differenceFromCheckout({ root }: Repository, { name, text: committed }: Base): string | undefined {
  const own = readdirSync(root).find((path) => SETTINGS_FILE.test(path));
  const linesOf = (text: string): string => text.replaceAll("\r\n", "\n").trim();
  const text = own ? new TextDecoder().decode(readFileSync(join(root, own))) : "";
  if (linesOf(text) === linesOf(committed)) return undefined;
  return `${FILE} in your checkout differs from the one on ${name}. Only the one that is committed on ${name} counts.`;
}
