import { stringify } from "yaml";
import { distinct } from "../contract/collections.ts";
import type { Commits } from "../daemon/git/commits.ts";
import { readable } from "../daemon/git/git.ts";
import { cargoRecipe, goRecipe, makeRecipe } from "./recipes/compiled.ts";
import { nodeRecipe } from "./recipes/node.ts";
import { pythonRecipe } from "./recipes/python.ts";
import { type Folder, isPlain, type Recipe, type RecipeFinder } from "./recipes/recipe.ts";

const FINDERS: RecipeFinder[] = [nodeRecipe, pythonRecipe, cargoRecipe, goRecipe];

const NOT_THE_PRODUCT = /^(?:docs?|examples?|samples?|bench(?:marks?)?|vendor|third_party|node_modules|fixtures)$/;

const HEADER = `# Chorus runs these on every task's work, in a sandbox. Only the copy on the base branch counts.
# Checks have no network unless you add "network: true". List untracked files that they need under "copy".
`;

export interface Proposal {
  /** Undefined if the commit has nothing to install or to test. */
  text: string | undefined;
  remarks: string[];
}

const hasTests = (recipes: Recipe[]): boolean => recipes.some(({ checks }) => checks.test);

/** A Makefile beside a manifest mostly wraps the same tests in tools that the machine may lack, so it comes last. */
async function recipesOf(folder: Folder): Promise<Recipe[]> {
  const recipes = (await Promise.all(FINDERS.map((find) => find(folder)))).flatMap((recipe) => recipe ?? []);
  const ofMake = hasTests(recipes) ? undefined : await makeRecipe(folder);
  return ofMake ? [...recipes, ofMake] : recipes;
}

async function recipesBelow({ paths, read }: Folder, name: string): Promise<Recipe[]> {
  const prefix = `${name}/`;
  const recipes = await recipesOf({
    paths: paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length)),
    read: (path) => read(prefix + path),
  });
  const there = (command: string): string => `cd ${name} && ${command}`;
  return recipes
    .filter(({ checks }) => Object.keys(checks).length > 0)
    .map(({ tool, setup, checks, remarks = [] }) => ({
      tool: `${name}-${tool}`,
      setup: setup && `(${there(setup)})`,
      checks: Object.fromEntries(Object.entries(checks).map(([check, command]) => [check, there(command)])),
      remarks: remarks.map((remark) => `In ${name}: ${remark}`),
    }));
}

/** A `chorus.yaml` for the files of a commit. If its root has no tests, the folders right below it are looked at too. */
export async function proposeSettings(commits: Commits, commit: string): Promise<Proposal> {
  const paths = (await commits.git.list(["ls-tree", "-r", "-z", "--name-only", commit])).map(readable);
  const root: Folder = { paths, read: async (path) => (await commits.read(commit, path)) ?? "" };
  const recipes = await recipesOf(root);
  const folders = hasTests(recipes) ? [] : distinct(paths.flatMap((path) => /^[^/]+(?=\/)/.exec(path) ?? []));
  for (const name of folders.filter((name) => isPlain(name) && !NOT_THE_PRODUCT.test(name)))
    recipes.push(...(await recipesBelow(root, name)));

  const isShared = (check: string): boolean => recipes.filter(({ checks }) => check in checks).length > 1;
  const checks = recipes.flatMap(({ tool, checks }) =>
    Object.entries(checks).map(([check, command]) => [isShared(check) ? `${check}-${tool}` : check, command]),
  );
  const setup = recipes.flatMap((recipe) => recipe.setup ?? []).join(" && ") || undefined;
  const settings = { setup, checks: checks.length > 0 ? Object.fromEntries(checks) : undefined };
  return {
    text: setup || settings.checks ? HEADER + stringify(settings, { lineWidth: 0 }) : undefined,
    remarks: recipes.flatMap(({ remarks = [] }) => remarks),
  };
}
