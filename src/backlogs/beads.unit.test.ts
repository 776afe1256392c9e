import { expect, test } from "vitest";
import { jsonLines, readFiles } from "../../test/support/backlog-files.ts";

const read = (...records) => readFiles({ "issues.jsonl": jsonLines(...records) });
const issue = (id, fields = {}) => ({ id, title: "Issue", status: "open", ...fields });
const link = (type, depends_on_id) => ({ type, depends_on_id });

test("every field has a place, and only `blocks` blocks", () => {
  const { items, said } = read(
    issue("shop-7", {
      description: "Why.",
      design: "How.",
      notes: "So far.",
      acceptance_criteria: "- Adds up\n- Is fast",
      status: "in_progress",
      priority: 0,
      labels: ["cart", "api"],
      content_hash: "9f2c",
      team_field: { size: 3 },
      external_ref: "https://example.com/7",
      created_at: "2026-03-01 09:00:00.123456+0900",
      comments: [{ id: 1, author: "maintainer", text: "Soon.", created_at: "2026-03-02T00:00:00Z" }],
      dependencies: [link("blocks", "shop-9"), link("parent-child", "shop-1"), link("discovered-from", "shop-2")],
    }),
  );
  expect(items).toEqual([
    {
      id: "shop-7",
      number: 7,
      title: "Issue",
      description: "Why.\n\n## Design\n\nHow.\n\n## Notes\n\nSo far.",
      status: "open",
      priority: "high",
      criteria: [{ description: "Adds up" }, { description: "Is fast" }],
      comments: [{ author: "maintainer", createdAt: "2026-03-02T00:00:00.000Z", text: "Soon." }],
      dependsOn: ["shop-9"],
      parent: "shop-1",
      url: "https://example.com/7",
      createdAt: "2026-03-01T00:00:00.123Z",
      details: [
        ["Status", "in_progress"],
        ["Priority", "P0"],
        ["Discovered from", "shop-2"],
        ["Labels", "cart, api"],
        ["Team field", "size: 3"],
      ],
    },
  ]);
  expect(said).toEqual(["link_does_not_block discovered-from 1"]);
});

test("a closed issue is done unless its reason gives it up, and what is no work is named", () => {
  const closed = (id, close_reason) => issue(id, { status: "closed", close_reason });
  const { items, column, said } = read(
    closed("s-272", "Duplicate detection added"),
    closed("s-b", "Duplicate of s-272"),
    closed("s-c", "won't fix: too rare"),
    issue("s-d", { status: "deferred" }),
    issue("s-e", { status: "simmering", priority: 9 }),
    issue("s-f", { status: "tombstone" }),
    issue("s-g", { issue_type: "message" }),
    { _type: "memory", key: "style" },
    42,
  );
  expect(column("status")).toEqual({ "s-272": "done", "s-b": "closed", "s-c": "closed", "s-d": "open", "s-e": "open" });
  expect(items[0].number).toBeUndefined();
  expect(said).toEqual([
    "put_off deferred 1",
    "unknown_status simmering 1",
    "unknown_priority 9 1",
    "not_work s-f tombstone",
    "not_work s-g message",
    "not_work issues.jsonl:8 memory",
    "record_skipped issues.jsonl 9",
  ]);
});

test("a date that stands for never, and a type that is not Beads' own mark, are kept as they are written", () => {
  const [early, late] = ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00"];
  const { items } = read(
    issue("shop-1", { _type: "issue", created_at: early }),
    issue("shop-2", { type: "bug", created_at: late }),
  );
  expect(items.map(({ createdAt, details }) => [createdAt, Object.fromEntries(details)])).toEqual([
    [undefined, { "Created at": early }],
    [undefined, { Type: "bug", "Created at": late }],
  ]);
});

test("an issue of GitHub whose node id has a hyphen is none of Beads", () => {
  expect(read({ id: "I_kwDOAb-cD5", title: "Cart" }).kind).toBe("github");
});
