// The unit tests run first, and leave what they exchanged with the mock.
import "../../src/daemon/forges/github.unit.test.ts";
import { expect, test } from "vitest";
import { findForge } from "../../src/daemon/forges/find-forge.ts";
import { exchanges, mockGitHub, TOKEN } from "./github-mock.ts";
import { describedApi } from "./openapi.ts";

const { signal } = new AbortController();

const OPERATIONS = [
  "actions/list-workflow-runs-for-repo",
  "checks/list-annotations",
  "checks/list-for-ref",
  "meta/get",
  "pulls/create",
  "pulls/get",
  "pulls/list",
  "pulls/list-review-comments",
  "pulls/list-reviews",
  "pulls/update",
  "repos/get",
  "repos/get-collaborator-permission-level",
  "repos/get-combined-status-for-ref",
];

test.for(["api.github.com", "ghec", "ghes-3.17", "ghes-3.19"])(
  "every request and reply is as %s describes it",
  (name) => {
    const api = describedApi(name);
    const faults = exchanges.flatMap(({ request, answer, isForced }) =>
      [...api.faultsInRequest(request), ...(isForced ? [] : api.faultsInAnswer(request, answer))].map(
        (fault) => `${request.method} ${request.path}: ${fault}`,
      ),
    );
    expect(faults).toEqual([]);
    expect([...new Set(exchanges.map(({ request }) => api.operationOf(request)))].sort()).toEqual(OPERATIONS);
  },
);

test("the comparison notices a wrong path, parameter, body or reply", () => {
  const api = describedApi("api.github.com");
  const { request, answer } = exchanges.find(({ answer }) => answer.status === 201);
  expect(() => api.faultsInRequest({ ...request, path: `${request.path}s` })).toThrow("has no POST");
  for (const wrong of [
    { query: new URLSearchParams("limit=1") },
    { body: { title: "" } },
    { body: { ...request.body, branch: "" } },
  ])
    expect(api.faultsInRequest({ ...request, ...wrong })).toHaveLength(1);
  for (const json of [{ number: "1" }, { state: "merged" }, { head: { hash: "" } }])
    expect(api.faultsInAnswer(request, { ...answer, json })).toHaveLength(1);
});

test("GitHub's own example replies are understood, once they are made to object", async () => {
  const [api, mock] = [describedApi("api.github.com"), await mockGitHub()];
  const forge = await findForge(`${mock.url}/acme/shop`, { GH_ENTERPRISE_TOKEN: TOKEN }, signal);
  let refused = "";
  mock.force = (request) => {
    if (api.operationOf(request) === refused) return { status: 403 };
    const { status, json } = api.exampleFor(request);
    const objecting = JSON.stringify(json)
      .replaceAll('"APPROVED"', '"CHANGES_REQUESTED"')
      .replace(/"conclusion":(?:null|"\w+")/g, '"conclusion":"failure"')
      .replaceAll('"state":"success"', '"state":"failure"');
    return { status, json: JSON.parse(objecting) };
  };
  const pullRequest = await forge.open({ branch: "new-topic", base: "master", title: "New", body: "" }, signal);
  expect([pullRequest.number, await forge.read(1347, signal)]).toMatchObject([1347, { state: "merged" }]);
  const sources = async () => (await forge.objections(pullRequest, signal)).map(({ source }) => source);
  const others = ["octocat", "continuous-integration/jenkins", "security/brakeman"];
  expect(await sources()).toEqual([...others, "mighty_readme"]);
  refused = "checks/list-for-ref";
  expect(await sources()).toEqual([...others, "Build"]);
});
