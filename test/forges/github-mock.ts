import { createHash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { text } from "node:stream/consumers";
import { serve } from "./loopback.ts";

export const TOKEN = "the-token-of-the-mock";
export const HEAD = "a".repeat(40);

export interface Request {
  method: string;
  /** Without Enterprise Server's `/api/v3`. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body?: Record<string, string>;
}

export interface Answer {
  status: number;
  json?: unknown;
  headers?: Record<string, string>;
}

/** What every mock in this process was asked. An answer that a test forced is not the mock's idea of GitHub. */
export const exchanges: { request: Request; answer: Answer; isForced: boolean }[] = [];

const NOT_FOUND = { status: 404, json: { message: "Not Found" } };

/** The repository acme/shop on a GitHub Enterprise Server. Its replies have only the fields that Chorus reads. */
export async function mockGitHub() {
  const mock = {
    url: "",
    requests: [] as (Request & { status: number })[],
    pulls: [],
    reviews: [],
    comments: [],
    statuses: [],
    checkRuns: [],
    annotations: [],
    workflowRuns: [],
    permissions: {} as Record<string, string>,
    /** Runs first, and may answer in the mock's place. `proceed` does what the mock would. */
    force: (_request: Request, _proceed: () => Answer): Answer | undefined => undefined,

    addPull({ head, base, title = "", body = null }, repositoryId = 1) {
      const number = mock.pulls.length + 1;
      mock.pulls.push({
        ...{ number, title, body, state: "open", html_url: `https://github.example/acme/shop/pull/${number}` },
        ...{ merged_at: null, merge_commit_sha: "b".repeat(40) },
        head: { ref: head, sha: HEAD, repo: { id: repositoryId } },
        base: { ref: base, sha: "c".repeat(40), repo: { id: 1 } },
      });
      return mock.pulls.at(-1);
    },
  };

  function route({ method, path, query, headers, body }: Request): Answer {
    if (path === "/meta") return { status: 200, json: {}, headers: { "x-github-enterprise-version": "3.19.0" } };
    if (headers.authorization !== `Bearer ${TOKEN}`) return { status: 401, json: { message: "Bad credentials" } };
    const ok = (json: unknown) => ({ status: 200, json });
    function page(items: unknown[], key?: string) {
      const [size, number] = [Number(query.get("per_page")), Number(query.get("page"))];
      const some = items.slice((number - 1) * size, number * size);
      return ok(key ? { total_count: items.length, [key]: some } : some);
    }
    const openFrom = (head: string, base: string) =>
      mock.pulls.filter((pull) => pull.state === "open" && `acme:${pull.head.ref}` === head && pull.base.ref === base);
    const routes: Record<string, (name: string) => Answer> = {
      "GET ": () => ok({ owner: { login: "acme" } }),
      "GET /pulls": () => page(openFrom(query.get("head"), query.get("base"))),
      "POST /pulls"() {
        if (!openFrom(`acme:${body.head}`, body.base).some((pull) => pull.head.repo.id === 1))
          return { status: 201, json: mock.addPull(body as never) };
        const errors = [{ resource: "PullRequest", code: "custom", message: "A pull request already exists." }];
        return { status: 422, json: { message: "Validation Failed", errors } };
      },
      "GET /pulls/(\\d+)": (number) => (mock.pulls[+number - 1] ? ok(mock.pulls[+number - 1]) : NOT_FOUND),
      "PATCH /pulls/(\\d+)": (number) => ok(Object.assign(mock.pulls[+number - 1], body)),
      "GET /pulls/\\d+/reviews": () => page(mock.reviews),
      "GET /pulls/\\d+/comments": () => page(mock.comments),
      "GET /collaborators/(.+)/permission": (login) =>
        mock.permissions[login] ? ok({ permission: mock.permissions[login] }) : NOT_FOUND,
      [`GET /commits/${HEAD}/status`]: () => page(mock.statuses, "statuses"),
      [`GET /commits/${HEAD}/check-runs`]: () => page(mock.checkRuns, "check_runs"),
      "GET /check-runs/\\d+/annotations": () => page(mock.annotations),
      "GET /actions/runs": () => page(query.get("head_sha") === HEAD ? mock.workflowRuns : [], "workflow_runs"),
    };
    for (const [pattern, answer] of Object.entries(routes)) {
      const match = RegExp(`^${pattern.replace(" ", " /repos/acme/shop")}$`).exec(`${method} ${path}`);
      if (match) return answer(match[1]);
    }
    return NOT_FOUND;
  }

  mock.url = await serve(async (incoming, response) => {
    const { pathname, searchParams: query } = new URL(incoming.url, mock.url);
    if (!pathname.startsWith("/api/v3/")) return void response.writeHead(404).end();
    const [{ method, headers }, sent] = [incoming, await text(incoming)];
    const request = {
      method,
      path: pathname.slice("/api/v3".length),
      query,
      headers,
      body: sent ? JSON.parse(sent) : undefined,
    };
    const forced = mock.force(request, () => route(request));
    const answer = structuredClone(forced ?? route(request));
    exchanges.push({ request, answer, isForced: Boolean(forced) });
    const json = JSON.stringify(answer.json ?? null);
    const etag = `"${createHash("sha256").update(json).digest("hex")}"`;
    const status = headers["if-none-match"] === etag ? 304 : answer.status;
    mock.requests.push({ ...request, status });
    response.writeHead(status, { etag, "content-type": "application/json", ...answer.headers }).end(json);
  });
  return mock;
}
