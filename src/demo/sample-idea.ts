/** The one idea that the demo has a script for: its questions, its plan, and the code of each task. */

export const PROJECT = {
  name: "Demo: public API",
  description: "The repository, the worktrees, the checks and the merges are real. Only the model is scripted.",
};

export const IDEA = {
  title: "Rate-limit the public API",
  content:
    "One client's retry loop took the API down for 20 minutes. Each caller needs a fair limit, and a clear answer when it goes over.",
};

/** The first option of each is the default. An option's id goes into the code. */
export const QUESTIONS = [
  {
    id: "scope",
    text: "What should a limit be counted against?",
    category: "functional",
    options: [
      { id: "key", label: "Each API key", description: "One noisy integration cannot starve the others." },
      { id: "account", label: "Each account", description: "More keys do not buy more requests." },
    ],
  },
  {
    id: "burst",
    text: "How many requests may a caller send at once?",
    category: "non_functional",
    options: [
      { id: "20", label: "20 requests", description: "Enough for a page to load." },
      { id: "100", label: "100 requests", description: "Enough for a batch job, at more risk to the API." },
    ],
  },
] as const;

type Question = (typeof QUESTIONS)[number];

export type Choices = Record<Question["id"], Question["options"][number]>;

/** Only these options' own words reach the code, which the checks run. Nothing that a visitor has typed does. */
export function choicesFrom(wasPicked: (question: Question, option: Question["options"][number]) => boolean): Choices {
  const choose = (question: Question) =>
    question.options.find((one) => wasPicked(question, one)) ?? question.options[0];
  return { scope: choose(QUESTIONS[0]), burst: choose(QUESTIONS[1]) };
}

export const PROPOSAL = {
  title: "Token buckets in front of the public API",
  description: `A token bucket, a step that answers 429, and an endpoint that shows usage. Approving this starts the workers.

**Two things will go wrong, and Chorus will deal with both:**

1. The first worker will say that the tests pass, although they fail.
2. The other two will edit the same lines of \`src/app.js\` at the same time.`,
};

export function design({ scope, burst }: Choices): string {
  return `# Rate limiting

## Decisions

- A limit is counted against: **${scope.label}**
- A caller may send at once: **${burst.label}**

## Flow

\`\`\`mermaid
flowchart LR
  Client --> Bucket{Token left?}
  Bucket -- yes --> API
  Bucket -- no --> Refusal[429 with Retry-After]
\`\`\`

## Token bucket

A bucket holds up to ${burst.id} tokens, and gains one each second. A request takes one.

## Usage endpoint

\`GET /v1/usage\` returns the limit and the tokens left, and takes no token itself.
`;
}

export interface SampleTask {
  id: string;
  title: string;
  description: string;
  dependsOn: string[];
  /** Each has a test of the same name. None has a `check`, which could not run on a machine with no sandbox. */
  criteria: string[];
  files(choices: Choices): Record<string, string>;
  /** What it adds to the API's steps. */
  step?: { name: string; from: string };
  /** Its worker first writes `mistaken` in place of `correct`, and claims that the tests pass without running them. */
  slip?: { file: string; correct: string; mistaken: string };
}

const TEST_IMPORTS = `import assert from "node:assert/strict";
import { test } from "node:test";`;

const CAPPED = "return Math.min(BURST, bucket.tokens + refilled);";

export const TASKS: SampleTask[] = [
  {
    id: "bucket",
    title: "Add the token bucket",
    description: "Keep a bucket for each caller, refill it over time, and take one token for each request.",
    dependsOn: [],
    criteria: ["A full bucket admits one burst and no more", "A quiet hour saves up no more than one burst"],
    slip: { file: "src/bucket.js", correct: CAPPED, mistaken: "return bucket.tokens + refilled;" },
    files: ({ scope, burst }) => ({
      "src/bucket.js": `export const BURST = ${burst.id};
const TOKENS_PER_SECOND = 1;

const buckets = new Map();

export function tokensLeft({ ${scope.id}, now }) {
  const bucket = buckets.get(${scope.id});
  if (!bucket) return BURST;
  const refilled = ((now - bucket.at) / 1000) * TOKENS_PER_SECOND;
  ${CAPPED}
}

/** Takes a token, and says whether there was one. */
export function take(request) {
  const tokens = tokensLeft(request);
  if (tokens < 1) return false;
  buckets.set(request.${scope.id}, { tokens: tokens - 1, at: request.now });
  return true;
}
`,
      "test/bucket.test.js": `${TEST_IMPORTS}
import { BURST, take, tokensLeft } from "../src/bucket.js";

test("A full bucket admits one burst and no more", () => {
  const answers = Array.from({ length: BURST + 5 }, () => take({ ${scope.id}: "busy", now: 0 }));
  assert.equal(answers.filter(Boolean).length, BURST);
});

test("A quiet hour saves up no more than one burst", () => {
  take({ ${scope.id}: "quiet", now: 0 });
  assert.equal(tokensLeft({ ${scope.id}: "quiet", now: 3_600_000 }), BURST);
});
`,
    }),
  },
  {
    id: "limit",
    title: "Refuse requests over the limit",
    description: "A step in front of the public routes that answers 429 when the caller's bucket is empty.",
    dependsOn: ["bucket"],
    criteria: ["A flood gets 429 with Retry-After, and another caller is still served"],
    step: { name: "limitRequests", from: "./limit.js" },
    files: ({ scope }) => ({
      "src/limit.js": `import { take } from "./bucket.js";

export function limitRequests(request) {
  if (request.path === "/v1/usage" || take(request)) return;
  return { status: 429, headers: { "Retry-After": "1" } };
}
`,
      "test/limit.test.js": `${TEST_IMPORTS}
import { handle } from "../src/app.js";

const list = (${scope.id}) => handle({ path: "/v1/items", ${scope.id}, now: 0 });

test("A flood gets 429 with Retry-After, and another caller is still served", () => {
  const flood = Array.from({ length: 1000 }, () => list("noisy"));
  assert.deepEqual(flood.at(-1), { status: 429, headers: { "Retry-After": "1" } });
  assert.equal(list("quiet").status, 200);
});
`,
    }),
  },
  {
    id: "usage",
    title: "Show callers their usage",
    description: "`GET /v1/usage`, so that a client can slow down before it is refused.",
    dependsOn: ["bucket"],
    criteria: ["Usage shows the tokens left, and takes none"],
    step: { name: "showUsage", from: "./usage.js" },
    files: ({ scope }) => ({
      "src/usage.js": `import { BURST, tokensLeft } from "./bucket.js";

export function showUsage(request) {
  if (request.path !== "/v1/usage") return;
  return { status: 200, body: { limit: BURST, remaining: Math.floor(tokensLeft(request)) } };
}
`,
      "test/usage.test.js": `${TEST_IMPORTS}
import { handle } from "../src/app.js";
import { BURST, take } from "../src/bucket.js";

test("Usage shows the tokens left, and takes none", () => {
  const request = { path: "/v1/usage", ${scope.id}: "curious", now: 0 };
  take(request);
  handle(request);
  assert.deepEqual(handle(request).body, { limit: BURST, remaining: BURST - 1 });
});
`,
    }),
  },
];

export function sampleTitled(title: string): SampleTask | undefined {
  return TASKS.find((task) => task.title === title);
}
