import { parse } from "@decimalturn/toml-patch";
import { isRecord } from "../../contract/collections.ts";
import type { Folder, Recipe } from "./recipe.ts";

/** By preference. A `dev` list often holds much that tests do not need. */
const FOR_TESTS = ["test", "tests", "testing", "dev"];

const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests?)\.py$/;
/** pytest finds these only when it is given their names. */
const LONE_TEST_FILES = ["tests.py", "test.py"];

function keysAt(settings: unknown, ...path: string[]): string[] {
  const table = path.reduce((outer, key) => (isRecord(outer) ? outer[key] : undefined), settings);
  return isRecord(table) ? Object.keys(table) : [];
}

interface Project {
  /** Whether it can itself be installed. */
  isPackage: boolean;
  extra: string | undefined;
  group: string | undefined;
  requirements: string[];
}

async function describe({ paths, read }: Folder, settings: unknown): Promise<Project> {
  const older = (await read("setup.py")) + (await read("setup.cfg"));
  const extras = keysAt(settings, "project", "optional-dependencies");
  const isOlderExtra = (name: string): boolean =>
    new RegExp(`extras_require[^]*(?:["']${name}["']\\s*:|\\n${name}\\s*=)`).test(older);
  const forTests = FOR_TESTS.flatMap((name) => [
    `requirements-${name}.txt`,
    `requirements_${name}.txt`,
    `${name}-requirements.txt`,
    `${name}_requirements.txt`,
    `requirements/${name}.txt`,
    `${name}/requirements.txt`,
  ]).find((path) => paths.includes(path));
  return {
    isPackage: paths.includes("setup.py") || keysAt(settings).some((key) => ["project", "build-system"].includes(key)),
    extra: FOR_TESTS.find((name) => extras.includes(name) || isOlderExtra(name)),
    group: FOR_TESTS.find((name) => keysAt(settings, "dependency-groups").includes(name)),
    requirements: ["requirements.txt", forTests ?? ""].filter((path) => paths.includes(path)),
  };
}

function withUv({ extra, group }: Project, isLocked: boolean, addsPytest: boolean): string {
  const options = [isLocked && "--locked", extra && `--extra ${extra}`, group && group !== "dev" && `--group ${group}`];
  return ["uv sync", ...options, addsPytest && "&& uv pip install pytest"].filter(Boolean).join(" ");
}

/** The install is editable, so that it is right for every commit. */
function withPip({ isPackage, extra, group, requirements }: Project, addsPytest: boolean): string {
  const wanted = [
    isPackage && (extra ? `-e '.[${extra}]'` : "-e ."),
    group && `--group ${group}`,
    addsPytest && "pytest",
  ].filter(Boolean);
  const steps = [
    "python3 -m venv .venv",
    group && ".venv/bin/pip install 'pip>=25.1'",
    // Apart from the rest, since pip takes nothing without a hash beside a file that has hashes.
    ...requirements.map((path) => `.venv/bin/pip install -r ${path}`),
    wanted.length > 0 && `.venv/bin/pip install ${wanted.join(" ")}`,
  ];
  return steps.filter(Boolean).join(" && ");
}

export async function pythonRecipe(folder: Folder): Promise<Recipe | undefined> {
  const { paths, read } = folder;
  let settings: unknown;
  try {
    settings = parse(await read("pyproject.toml"));
  } catch {
    return { tool: "pip", checks: {}, remarks: ["pyproject.toml is not valid TOML, so it is not used."] };
  }
  const project = await describe(folder, settings);
  const isLocked = paths.includes("uv.lock");
  const usesUv = isLocked || keysAt(settings, "tool").includes("uv");
  if (!usesUv && !project.isPackage && project.requirements.length === 0) return undefined;

  const tests = paths.filter((path) => TEST_FILE.test(path));
  const manifests = await Promise.all(["pyproject.toml", ...project.requirements].map(read));
  const isDjango = paths.includes("manage.py") && !manifests.some((text) => text.includes("pytest"));
  // It runs unittest's tests too, and unlike unittest it fails if it finds none.
  const usesPytest = tests.length > 0 && !isDjango;
  const named = tests.every((path) => LONE_TEST_FILES.includes(path)) ? tests : [];
  const runner = isDjango ? "manage.py test" : ["-m pytest", ...named].join(" ");
  const python = usesUv ? "uv run --no-sync python" : ".venv/bin/python";
  return {
    tool: usesUv ? "uv" : "pip",
    setup: usesUv
      ? withUv(project, isLocked, usesPytest && !(await read("uv.lock")).includes('name = "pytest"'))
      : withPip(project, usesPytest),
    checks: tests.length > 0 ? { test: `${python} ${runner}` } : {},
  };
}
