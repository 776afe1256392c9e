import { expect, test } from "vitest";
import { readFiles } from "../../test/support/backlog-files.ts";

const read = (...issues) => readFiles({ "issues.json": issues });
const at = (number, repository = "acme/shop") => ({ number, url: `https://github.com/${repository}/issues/${number}` });

test("an issue with every field", () => {
  const { items, said } = read(
    {
      ...at(5),
      id: "I_kw",
      title: "Pay",
      body: "Why.\r\nBlocked by #2 and #3\r\n\r\n### Acceptance criteria\r\n- [x] Cards work",
      state: "OPEN",
      stateReason: "",
      closed: false,
      labels: [{ id: "LA_1", name: "prio:p3", color: "fff" }],
      author: { id: "U_1", login: "maintainer" },
      comments: [{ author: { login: "tester" }, body: "Me too.", createdAt: "2026-01-02T03:04:05Z" }],
      reactionGroups: [{ content: "HEART", users: { totalCount: 2 } }],
      blockedBy: { nodes: [at(2), at(2, "acme/api")], totalCount: 3 },
      blocking: { nodes: [at(8)], totalCount: 1 },
      subIssues: { nodes: [at(6), at(7)], totalCount: 2 },
      parent: at(1),
    },
    { ...at(6), title: "Refund", state: "OPEN" },
  );
  expect(items[0]).toEqual({
    ...at(5),
    id: "#5",
    list: "acme/shop",
    title: "Pay",
    description: "Why.\nBlocked by #2 and #3",
    criteria: [{ description: "Cards work", ticked: true }],
    status: "open",
    priority: "low",
    comments: [{ author: "tester", text: "Me too.", createdAt: "2026-01-02T03:04:05.000Z" }],
    dependsOn: ["#2", "acme/api#2", "#3", "#7"],
    blocks: ["#8"],
    parent: "#1",
    details: [
      ["Labels", "prio:p3"],
      ["Author", "maintainer"],
      ["Reactions", "HEART 2"],
    ],
  });
  expect(items[1].parent).toBe("#5");
  expect(said).toEqual(["blockers_in_text 1", "links_cut_short #5"]);
});

test.each([
  [{ state: "CLOSED" }, "done"],
  [{ state: "CLOSED", stateReason: "NOT_PLANNED" }, "closed"],
  [{ state: "closed", labels: [{ name: "wontfix" }] }, "closed"],
  [{ state: "OPEN", stateReason: "REOPENED", labels: [{ name: "duplicate" }] }, "open"],
  [{ stateReason: "DUPLICATE" }, "closed"],
  [{ closed: true }, "done"],
  [{ closedAt: "2026-01-02T03:04:05Z" }, "done"],
  [{ closedAt: null }, "open"],
])("%j is %s", (fields, status) => {
  expect(read({ title: "Pay", ...fields })).toMatchObject({ items: [{ status }], said: [] });
});

test.each([
  [["Priority: High"], "high"],
  [["low priority", "P2"], "medium"],
  [["priority/critical-urgent"], "high"],
  [["🔥 urgent"], "high"],
  [["minor", "effort: low", "p2p"], undefined],
])("the labels %j give the priority %s", (names, priority) => {
  expect(read({ title: "Pay", labels: names.map((name) => ({ name })) }).items[0].priority).toBe(priority);
});

test("any subset of fields names an issue, and a likely gap in the file is pointed out", () => {
  const { items, said } = read({ title: "Pay" }, { url: at(4).url }, { url: "https://github.com/acme/shop/pull/9" });
  expect(items).toMatchObject([
    { id: "issue 1", isPosition: true },
    { id: "#4", number: 4 },
  ]);
  expect(said).toEqual(["no_state 2", "not_work #9 pull request"]);
  const thirty = Array.from({ length: 30 }, (_, index) => ({ number: index + 1, state: "OPEN" }));
  expect(read(...thirty).said).toEqual(["default_limit issues.json 30"]);
});
