import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Git, GitError } from "../daemon/git/git.ts";
import { Repository } from "../daemon/git/repository.ts";
import { StartupError } from "../startup-error.ts";

/** The demo's repository before any agent has touched it: a small API that needs nothing but Node. */

/** The file that lists the API's steps. Two tasks add one at the same line, and so conflict. */
export const APP = "src/app.js";
export const FIRST_STEP = "const steps = [\n";

const FILES = {
  "README.md": "# Public API\n\nThe sample of `chorus demo`. Run its tests with `node --test`.\n",
  "chorus.yaml": "checks:\n  test: node --test --test-reporter=spec --stack-trace-limit=0\n",
  "package.json": `{
  "name": "public-api",
  "private": true,
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  [APP]: `import { listItems } from "./items.js";

/** Each step answers the request, or returns nothing to pass it on. */
${FIRST_STEP}  listItems,
];

/** A request is \`{ path, key, account, now }\`, with \`now\` in milliseconds. */
export function handle(request) {
  for (const step of steps) {
    const response = step(request);
    if (response) return response;
  }
  return { status: 404 };
}
`,
  "src/items.js": `export function listItems({ path }) {
  if (path === "/v1/items") return { status: 200, body: ["anvil", "rope"] };
}
`,
  "test/app.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { handle } from "../src/app.js";

const caller = { key: "key-1", account: "acme", now: 0 };

test("the items are listed", () => {
  assert.deepEqual(handle({ ...caller, path: "/v1/items" }), { status: 200, body: ["anvil", "rope"] });
});

test("an unknown path gets 404", () => {
  assert.equal(handle({ ...caller, path: "/v1/nothing" }).status, 404);
});
`,
};

export async function writeInto(folder: string, path: string, text: string): Promise<void> {
  await mkdir(dirname(join(folder, path)), { recursive: true });
  await writeFile(join(folder, path), text);
}

/** Makes it in `folder`, or says why this machine's git cannot. */
export async function createRepository(folder: string): Promise<Repository> {
  for (const [path, text] of Object.entries(FILES)) await writeInto(folder, path, text);
  const git = await Git.in(folder).catch((error) => {
    const cause = error instanceof GitError ? `which failed (${error.message})` : "which is not on PATH";
    throw new StartupError(
      `The demo works in a real repository, so it needs git, ${cause}. Install it, and try again.`,
    );
  });
  await git.text(["-c", "init.defaultBranch=main", "init"]);
  await git.text(["add", "."]);
  await git.text([
    "-c",
    "user.name=Chorus demo",
    "-c",
    "user.email=demo@chorus.local",
    "commit",
    "-m",
    "List the items",
  ]);
  const repository = await Repository.holding(folder);
  if (!repository) throw new StartupError(`Git made no repository in ${folder}.`);
  return repository;
}
