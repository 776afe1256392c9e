import { isRecord } from "../../contract/collections.ts";
import type { Folder, Recipe } from "./recipe.ts";

type Scripts = Record<string, unknown>;

/** By preference, where a repository has several. */
const LOCK_FILES = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};
type Manager = keyof typeof LOCK_FILES;
const MANAGERS = Object.keys(LOCK_FILES) as Manager[];

/** In the order in which they run, each with the scripts that may serve for it. */
const CHECKS = {
  build: ["build"],
  typecheck: ["typecheck", "type-check", "check-types", "check:types"],
  lint: ["lint", "lint:check", "lint:ci"],
  test: ["test", "test:ci", "test:run", "test:unit", "test-unit", "unit", "tests-only"],
};

const UNFIT: [pattern: RegExp, reason: string][] = [
  [/no test specified/i, "it is only a placeholder"],
  [/^(?:echo [^&|;]*|true|exit 0|:)?(?:&& exit \d)?$/, "it checks nothing"],
  [
    /--watch(?:All)?(?![\w-]|[= ]false)|\b(?:nodemon|vitest (?:watch|dev)|cypress open)\b|\b(?:tsc|mocha|vitest|ava|rollup|webpack)\b[^&|;]* -w\b/,
    "it watches for changes, and would never end",
  ],
  [
    /--(?:fix|write|apply|apply-unsafe|update-?snapshots?)(?![\w-]|[= ]false)|\bprettier\b[^&|;]* -w\b|\b(?:jest|vitest|ava)\b[^&|;]* -u\b/i,
    "it rewrites files, and so would pass work that is wrong",
  ],
];

const CALL = /\b(?:npm|pnpm|yarn|bun)(?: +(?:run|run-script|-[\w-]+))* +([\w:.-]+)|\bnpm:([\w:.*-]+)/g;
const CALL_OF_SEVERAL = /\b(?:npm-run-all2?|run-[sp]) ([^&|;]*)/g;

function scriptsCalledBy(command: string, scripts: Scripts): string[] {
  const called = [
    ...[...command.matchAll(CALL)].map(([, name, ofConcurrently]) => name ?? ofConcurrently ?? ""),
    ...[...command.matchAll(CALL_OF_SEVERAL)].flatMap(([, names = ""]) => names.match(/[\w:.*-]+/g) ?? []),
  ];
  const matches = (name: string, pattern: string): boolean =>
    pattern.endsWith("*") ? name.startsWith(pattern.replace(/\*+$/, "")) : name === pattern;
  return Object.keys(scripts).filter((name) => called.some((pattern) => matches(name, pattern)));
}

/** The script, and all that it starts. */
function scriptsRunBy(name: string, scripts: Scripts): string[] {
  const run = new Set([name]);
  for (const each of run)
    for (const next of [`pre${each}`, `post${each}`, ...scriptsCalledBy(String(scripts[each]), scripts)])
      if (typeof scripts[next] === "string") run.add(next);
  return [...run];
}

function whyUnfit(name: string, scripts: Scripts): string | undefined {
  const commands = scriptsRunBy(name, scripts).map((each) => String(scripts[each]).trim());
  return UNFIT.find(([pattern]) => pattern.test(commands.join(" && ")))?.[1];
}

async function installCommand(manager: Manager, isLocked: boolean, { read }: Folder): Promise<string> {
  if (manager === "npm") return isLocked ? "npm ci" : "npm install --no-package-lock";
  if (!isLocked) return manager === "yarn" ? "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install" : `${manager} install`;
  const isModernYarn = manager === "yarn" && (await read("yarn.lock")).includes("__metadata:");
  return `${manager} install ${isModernYarn ? "--immutable" : "--frozen-lockfile"}`;
}

export async function nodeRecipe(folder: Folder): Promise<Recipe | undefined> {
  if (!folder.paths.includes("package.json")) return undefined;
  let manifest: unknown;
  try {
    manifest = JSON.parse(await folder.read("package.json"));
  } catch {
    return { tool: "npm", checks: {}, remarks: ["package.json is not valid JSON, so none of its scripts is used."] };
  }
  const { packageManager, scripts: given } = isRecord(manifest) ? manifest : {};
  const scripts: Scripts = isRecord(given) ? given : {};
  const isLocked = (manager: Manager): boolean => LOCK_FILES[manager].some((file) => folder.paths.includes(file));
  const manager =
    MANAGERS.find((name) => String(packageManager).startsWith(`${name}@`)) ??
    MANAGERS.find(isLocked) ??
    (folder.paths.includes("pnpm-workspace.yaml") ? "pnpm" : "npm");

  const remarks: string[] = [];
  const chosen = Object.entries(CHECKS).flatMap(([check, candidates]) => {
    for (const script of candidates.filter((name) => typeof scripts[name] === "string")) {
      const reason = whyUnfit(script, scripts);
      if (!reason) return { check, script };
      remarks.push(`The script "${script}" is not used: ${reason}.`);
    }
    return [];
  });
  const isRunByAnother = (script: string): boolean =>
    chosen.some((other) => other.script !== script && scriptsRunBy(other.script, scripts).includes(script));
  // `bun test` is Bun's own runner, and not the script.
  const commandOf = (script: string): string =>
    script === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${script}`;
  const checks = Object.fromEntries(
    chosen.filter(({ script }) => !isRunByAnother(script)).map(({ check, script }) => [check, commandOf(script)]),
  );
  if (manager === "bun" && !scripts.test && folder.paths.some((path) => /[._](?:test|spec)\.[jt]sx?$/.test(path)))
    checks.test ??= "bun test";
  return { tool: manager, setup: await installCommand(manager, isLocked(manager), folder), checks, remarks };
}
