import { expect, test } from "vitest";
import { git, scratchRepository } from "../../test/system/daemon/git.ts";
import { parseSettings } from "../daemon/checks/settings.ts";
import { Repository } from "../daemon/git/repository.ts";
import { proposeSettings } from "./propose.ts";

async function proposed(files) {
  const folder = scratchRepository(files);
  const { commits } = await Repository.holding(folder);
  const { text, remarks } = await proposeSettings(commits, git(folder, "rev-parse", "HEAD"));
  commits.close();
  const { setup, checks } = parseSettings(text ?? "");
  return { setup, checks, remarks };
}

const manifest = (scripts, fields = {}) => ({ "package.json": JSON.stringify({ scripts, ...fields }) });
const TESTED = manifest({ test: "vitest" });
const VENV = "python3 -m venv .venv && .venv/bin/pip install";

test.each([
  ["npm", { ...TESTED, "package-lock.json": "" }, "npm ci", { test: "npm test" }],
  ["pnpm", { ...TESTED, "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", { test: "pnpm test" }],
  ["Yarn 4", { ...TESTED, "yarn.lock": "__metadata:" }, "yarn install --immutable", { test: "yarn test" }],
  ["Bun", { ...TESTED, "bun.lock": "" }, "bun install --frozen-lockfile", { test: "bun run test" }],
  [
    "a manifest with a BOM, whose test runs its lint",
    {
      "package.json": `\ufeff${manifest({ pretest: "npm run lint", lint: "eslint .", test: "tape" })["package.json"]}`,
    },
    "npm install --no-package-lock",
    { test: "npm test" },
  ],
  [
    "uv",
    {
      "pyproject.toml": "[project]\r\n[dependency-groups]\r\ntests = []\r\n",
      "uv.lock": 'name = "pytest"',
      "a_test.py": "",
    },
    "uv sync --locked --group tests",
    { test: "uv run --no-sync python -m pytest" },
  ],
  [
    "pip",
    { "pyproject.toml": "[project.optional-dependencies]\ndocs = []\ntest = []\n", "tests/test_a.py": "" },
    `${VENV} -e '.[test]' pytest`,
    { test: ".venv/bin/python -m pytest" },
  ],
  [
    "Django",
    { "requirements.txt": "django", "manage.py": "", "shop/tests.py": "" },
    `${VENV} -r requirements.txt`,
    { test: ".venv/bin/python manage.py test" },
  ],
  ["Make", { Makefile: "test := 1\nall check: a.c\n\tcc a.c\n" }, undefined, { test: "make check" }],
  [
    "Cargo beside Go, and a Makefile",
    { "Cargo.toml": "[workspace]", "Cargo.lock": "", "go.mod": "", Makefile: "test:" },
    "cargo fetch --locked && go mod download",
    { "test-cargo": "cargo test --workspace --offline", "test-go": "go test ./..." },
  ],
  [
    "a project in a folder",
    { "api/go.mod": "", "examples/go.mod": "", "a; b/go.mod": "" },
    "(cd api && go mod download)",
    { test: "cd api && go test ./..." },
  ],
  ["no project", { "README.md": "" }, undefined, {}],
])("the proposal for %s", async (_, files, setup, checks) => {
  expect(await proposed(files)).toEqual({ setup, checks, remarks: [] });
});

test.each([
  [{ test: 'echo "Error: no test specified" && exit 1' }, {}, "placeholder"],
  [{ test: "exit 0" }, {}, "checks nothing"],
  [{ test: "jest --watch", "test:ci": "jest --watchAll=false" }, { test: "npm run test:ci" }, "watches"],
  [{ lint: "run-p lint:*", "lint:js": "eslint --fix .", test: "ava" }, { test: "npm test" }, "rewrites"],
  [{ pretest: "prettier -w .", test: "ava" }, {}, "rewrites"],
])("a script that cannot judge work is passed over, with the reason: %j", async (scripts, checks, reason) => {
  expect(await proposed(manifest(scripts))).toEqual({
    setup: expect.any(String),
    checks,
    remarks: [expect.stringContaining(reason)],
  });
});
