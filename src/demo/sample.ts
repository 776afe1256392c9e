/** The sample idea, and what the scripted agents say about it. No code is really written or run. */

export const PROJECT = {
  name: "Demo: public API",
  description:
    "Scripted agents carry one idea through the real API, and wait for your decisions in the Inbox. No model runs.",
};

export const IDEA = {
  title: "Rate-limit the public API",
  content:
    "One client's retry loop took the API down for 20 minutes. Each key needs a fair limit, and a clear answer when it goes over.",
};

export const QUESTIONS = [
  {
    id: "scope",
    text: "What should a limit be counted against?",
    category: "functional",
    options: [
      { id: "key", label: "Each API key", description: "Simple, and one noisy integration cannot starve the others." },
      { id: "account", label: "Each account", description: "More keys do not buy more requests." },
    ],
  },
  {
    id: "outage",
    text: "What happens when the counter store is unreachable?",
    category: "non_functional",
    options: [
      { id: "open", label: "Let requests through", description: "The API stays up, unprotected for a while." },
      { id: "closed", label: "Refuse requests", description: "The API is protected, and down with the store." },
    ],
  },
];

export const PROPOSAL = {
  title: "Token buckets in front of the public API",
  description:
    "A token bucket, a middleware that answers 429, an endpoint that shows usage, and a test that ties them together.",
};

export function design(decisions: string[]): string {
  return `# Rate limiting

## Decisions

${decisions.map((decision) => `- ${decision}`).join("\n") || "- The questions were skipped, so the limit is counted per key."}

## Flow

\`\`\`mermaid
flowchart LR
  Client --> Middleware --> Bucket{Token left?}
  Bucket -- yes --> API
  Bucket -- no --> Refusal[429 with Retry-After]
\`\`\`

## Token bucket

A bucket holds up to \`burst\` tokens and refills continuously. A request takes one.

| Plan | Per minute | Burst |
|---|---|---|
| Free | 60 | 20 |
| Team | 600 | 100 |

## Middleware

A refused request gets 429 and \`Retry-After\`, in whole seconds, rounded up.

## Usage endpoint

\`GET /v1/usage\` returns the limit and the tokens left, and takes no token itself.
`;
}

export interface SampleTask {
  id: string;
  title: string;
  description: string;
  priority: "medium" | "high";
  storyPoints: number;
  kind: "implementation" | "verification";
  dependsOn: string[];
  /** Each criterion, with the evidence that the builder gives for it. */
  criteria: Record<string, string>;
  file: string;
  code: string;
  /** The first turn that works on it crashes. */
  losesItsWorker?: boolean;
  /** The first submission has this mistake in place of that code, and the reviewer says so. */
  slip?: { correct: string; mistaken: string; review: string };
}

export const TASKS: SampleTask[] = [
  {
    id: "bucket",
    title: "Add the token bucket",
    description: "A pure function that refills a bucket and takes one token.",
    priority: "high",
    storyPoints: 1.5,
    kind: "implementation",
    dependsOn: [],
    criteria: {
      "A full bucket admits exactly `burst` requests at once": "bucket.test.ts: 20 admitted, the 21st refused",
      "Tokens refill at the plan's rate": "bucket.test.ts: one token after 1 s at 60 a minute",
    },
    file: "src/limits/bucket.ts",
    code: `export function take(bucket: Bucket, plan: Plan, now: number): Decision {
  const refilled = ((now - bucket.at) / 60_000) * plan.perMinute;
  const tokens = Math.min(plan.burst, bucket.tokens + refilled);
  if (tokens >= 1) return { allowed: true, bucket: { tokens: tokens - 1, at: now } };
  return { allowed: false, waitMs: ((1 - tokens) / plan.perMinute) * 60_000 };
}`,
  },
  {
    id: "middleware",
    title: "Refuse requests over the limit",
    description: "Middleware in front of every public route.",
    priority: "high",
    storyPoints: 2,
    kind: "implementation",
    dependsOn: ["bucket"],
    criteria: {
      "A request over the limit gets 429": "middleware.test.ts: the 21st request gets 429",
      "`Retry-After` is in whole seconds, rounded up": "middleware.test.ts: the header is present",
    },
    file: "src/limits/middleware.ts",
    code: `export const rateLimit: Middleware = async (request, next) => {
  const decision = await buckets.take(request.caller);
  if (decision.allowed) return next();
  const retryAfter = Math.ceil(decision.waitMs / 1000);
  return json({ error: "rate_limited" }, 429, { "Retry-After": String(retryAfter) });
};`,
    slip: {
      correct: "Math.ceil(decision.waitMs / 1000)",
      mistaken: "decision.waitMs",
      review: "`Retry-After` is sent in milliseconds, so a client would wait 1,000 times too long. Send whole seconds.",
    },
  },
  {
    id: "usage",
    title: "Show callers their usage",
    description: "`GET /v1/usage`, so that a client can slow down before it is refused.",
    priority: "medium",
    storyPoints: 1,
    kind: "implementation",
    dependsOn: ["bucket"],
    criteria: {
      "It returns the limit and the tokens left, and takes no token": "usage.test.ts: two calls both report 20 left",
    },
    file: "src/routes/usage.ts",
    code: `routes.get("/v1/usage", async ({ caller }) => {
  const { tokens } = await buckets.peek(caller);
  return json({ perMinute: caller.plan.perMinute, remaining: Math.floor(tokens) });
});`,
    losesItsWorker: true,
  },
  {
    id: "flood",
    title: "Replay the outage as a test",
    description: "One caller floods the API while another works normally.",
    priority: "medium",
    storyPoints: 1,
    kind: "verification",
    dependsOn: ["middleware", "usage"],
    criteria: {
      "A flooding caller does not cause a refusal for another":
        "flood.test.ts: 980 of 1,000 refused, 0 for the other caller",
    },
    file: "test/flood.test.ts",
    code: `test("a flood from one caller leaves another alone", async () => {
  const flood = await Promise.all(times(1000, () => noisy.get("/v1/items")));
  expect(flood.filter(({ status }) => status === 429)).toHaveLength(980);
  expect((await quiet.get("/v1/items")).status).toBe(200);
});`,
  },
];

export const REPORT = `## Summary

Every public route now sits behind a token bucket. A caller over its limit gets 429 with \`Retry-After\`, and can read its usage.

## Decisions

Buckets refill continuously, so there is no rush at the start of each minute.

## Follow-ups

Alert when one caller is refused for more than five minutes.
`;
