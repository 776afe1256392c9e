import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { backlogOf, item } from "../../test/support/backlogs.ts";
import { findLoops } from "../contract/graph.ts";
import { planImport } from "./plan.ts";

const NOTHING = { items: [], count: 0 };
const plan = (items, kind?, earlier = NOTHING) => planImport(backlogOf(items, kind), earlier);
const waitsOf = ({ tasks, dependencies }) =>
  dependencies.map((ends) => ends.map((end) => tasks[end]?.source.id ?? end).join(">")).sort();
const remarksOf = ({ remarks }) => remarks.map(({ id }) => id);
const newTitles = ({ tasks }) => tasks.map(({ title }) => title);

/** What the server remembers once these plans have been carried out. */
function after(...plans) {
  const items = plans.flatMap(({ tasks }, run) =>
    tasks.map(({ status, source: { id, title, origin, list, listName = "" } }) => ({
      uuid: `task ${id}`,
      id,
      title,
      status,
      origin: origin ?? `${run}/${list}/${listName}`,
    })),
  );
  return { items, count: plans.length };
}

describe("links", () => {
  test("a parent waits for its children, and they for what blocks it", () => {
    const planned = plan([
      item("1", "Base"),
      item("0", "Old", { status: "done" }),
      item("2", "Epic", { dependsOn: ["1", "0"] }),
      item("2.1", "First", { parent: "2" }),
      item("2.2", "Second", { parent: "2", dependsOn: ["2.1"] }),
      item("2.1.1", "Deep", { parent: "2.1" }),
    ]);
    expect(waitsOf(planned)).toEqual(["2.1.1>1", "2.1>1", "2.1>2.1.1", "2.2>2.1", "2>0", "2>1", "2>2.1", "2>2.2"]);
    expect(planned.summary.dependencies).toEqual({ listed: 3, child: 3, inherited: 2 });
  });

  test("a link that both sides list is one, and ids count within their list", () => {
    const lists = ["a", "b"].flatMap((list) => [
      item("1", list, { list, blocks: ["2"] }),
      item("2", list, { list, dependsOn: ["1"] }),
    ]);
    expect(plan(lists).dependencies).toEqual([
      [1, 0],
      [3, 2],
    ]);
  });

  test("a cycle of unfinished items is refused by name", () => {
    const items = [item("A-1", "Egg", { dependsOn: ["A-2"] }), item("A-2", "Hen", { dependsOn: ["A-1"] })];
    expect(() => plan(items)).toThrow('A-1 "Egg" → A-2 "Hen" → A-1');
  });

  test.each([
    [
      "through a finished item",
      [{ dependsOn: ["2"] }, { dependsOn: ["1"], status: "done" }, {}],
      ["1>2"],
      "finished_in_cycle",
    ],
    ["that a child makes with its parent", [{}, { parent: "1", dependsOn: ["1"] }, {}], ["2>1"], "parent_in_cycle"],
    [
      "through a parent",
      [{}, { parent: "1", dependsOn: ["3"] }, { dependsOn: ["1"] }],
      ["2>3", "3>1"],
      "parent_in_cycle",
    ],
    ["of one item", [{ dependsOn: ["1"] }, {}, {}], [], "link_to_itself"],
  ])("a cycle %s loses one link, which is reported and kept as text", (_, fields, waits, why) => {
    const planned = plan(fields.map((own, index) => item(`${index + 1}`, "Item", own)));
    expect([waitsOf(planned), remarksOf(planned)]).toEqual([waits, [why]]);
    expect(planned.tasks.filter(({ description }) => /- (Parent|Depends on): `1`/.test(description))).toHaveLength(1);
  });

  test("whatever the links, a plan has no cycle, and has every listed link of an open item", () => {
    const id = fc.nat(7).map(String);
    const links = fc.record({
      dependsOn: fc.array(id, { maxLength: 2 }),
      parent: fc.option(id, { nil: undefined }),
      status: fc.constantFrom("open", "done"),
    });
    fc.assert(
      fc.property(fc.array(links, { maxLength: 8 }), (all) => {
        const items = all.map((fields, index) => item(String(index), "Item", fields));
        const listed = items
          .filter(({ status }) => status === "open")
          .map(({ id, dependsOn }) => [id, dependsOn.filter((other) => other !== id && other < items.length)]);
        if (findLoops(new Map(listed)).length > 0) return void expect(() => plan(items)).toThrow(/cycle/);
        const planned = plan(items);
        const edges = items.map((_, index) => [
          index,
          planned.dependencies.filter(([from]) => from === index).map(([, to]) => to),
        ]);
        expect(findLoops(new Map(edges))).toEqual([]);
        expect(waitsOf(planned)).toEqual(
          expect.arrayContaining(listed.flatMap(([id, others]) => others.map((other) => `${id}>${other}`))),
        );
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test("a chain as long as the limit is planned, and one item more is refused", () => {
    const chain = Array.from({ length: 25_001 }, (_, index) =>
      item(`${index}`, "Step", { dependsOn: [`${index + 1}`] }),
    );
    expect(plan(chain.slice(1)).dependencies).toHaveLength(24_999);
    expect(() => plan(chain)).toThrow("25,001 items, and one import takes at most 25,000");
  });
});

describe("limits", () => {
  test("what is too long for its place moves on, and none of it is lost", () => {
    const [title, description] = ["T".repeat(600), `${"😀".repeat(60_000)}\n${"line\n".repeat(30_000)}`];
    const criteria = Array.from({ length: 120 }, (_, index) => ({ description: `Criterion ${index}.` }));
    const planned = plan([item("1", title, { description, criteria, url: "javascript:alert(1)" })]);
    const [task] = planned.tasks;
    const texts = [task.description, ...task.comments.map(({ content }) => content)];
    expect(texts.every((text) => text.length <= 100_000 && text.isWellFormed())).toBe(true);
    const all = texts.join("") + task.criteria.map(({ description }) => description).join();
    for (const part of [title, description, "javascript:alert(1)", ...criteria.map(({ description }) => description)])
      expect(all.includes(part)).toBe(true);
    expect([task.title.length, task.criteria.length, task.url]).toEqual([500, 99, undefined]);
    expect(remarksOf(planned)).toEqual(["long_title", "many_criteria", "long_description"]);
  });

  test("an item without a title is named after its text or id, and a copy counts once", () => {
    const planned = plan([
      item("1", " ", { description: "Only\ntext" }),
      item("2", ""),
      item("3", "Two\r\nlines"),
      item("3", "Two\r\nlines"),
      item("3", "Namesake"),
    ]);
    expect(newTitles(planned)).toEqual(["Only text", "2", "Two lines", "Namesake"]);
    expect(remarksOf(planned)).toEqual(["repeated_item", "repeated_id", "no_title", "no_title"]);
  });

  test("an item without text has its details alone, under no rule", () => {
    const [task] = plan([item("A-1", "Cart", { details: [["Team", "Shop"]] })]).tasks;
    expect(task.description).toBe("**From Jira, `A-1`**\n\n- Team: Shop");
  });

  test("a number that no key can have is not sent", () => {
    const numbers = [0, -1, 1.5, 1_735_689_600_000, 7];
    const { tasks } = plan(numbers.map((number) => item(`${number}`, "Item", { number })));
    expect(tasks.map(({ number }) => number)).toEqual([undefined, undefined, undefined, undefined, 7]);
  });

  test("an export that lists the newest first is turned round", () => {
    expect(
      newTitles(
        plan(
          [9, 4, 2].map((number) => item(`#${number}`, `${number}`, { number })),
          "github",
        ),
      ),
    ).toEqual(["2", "4", "9"]);
  });
});

describe("a second run", () => {
  const byPosition = (titles, list?) =>
    titles.map((title, index) => item(`${index + 1}`, title, { isPosition: true, list }));
  const numbered = (titles) => titles.map((title, index) => item(`#${index + 1}`, title));
  const shop = ["Set up the project", "Add a cart", "Take payments by card", "Write tests"];

  test("knows a list again after items were inserted, reworded and replaced", () => {
    const earlier = after(plan(byPosition(shop), "tasks-md"));
    expect(newTitles(plan(byPosition(["Pick a name", ...shop]), "tasks-md", earlier))).toEqual(["Pick a name"]);
    const edited = plan(
      byPosition(["SET UP the project", "Send receipts", "Take payments by cards", "Write tests"]),
      "tasks-md",
      earlier,
    );
    expect([newTitles(edited), remarksOf(edited)]).toEqual([["Send receipts"], ["renamed_since", "known_by_title"]]);
  });

  test("takes another list with the same ids, and some of the same titles, for new", () => {
    const blog = ["Set up the project", "Add posts", "Add a feed", "Write tests"];
    expect(newTitles(plan(byPosition(blog), "tasks-md", after(plan(byPosition(shop), "tasks-md"))))).toEqual(blog);
    const issues = ["Set up the project", "Add posts", "Add a feed", "Fix dates"];
    expect(newTitles(plan(numbered(issues), "github", after(plan(numbered(shop), "github"))))).toEqual(issues);
  });

  test("names the namesakes that it takes for new, and those of a changed list that it skips", () => {
    const earlier = after(plan(byPosition(shop), "tasks-md"));
    const said = (titles) => plan(byPosition(titles), "tasks-md", earlier).remarks;
    expect(said(["Add posts", "Add a feed", "Write tests"])).toEqual([
      { id: "namesakes", values: { found: 1, titles: '"Write tests"' } },
    ]);
    expect(said(["Set up the project", "Fix dates", "Write tests"])).toEqual([
      { id: "known_by_title", values: { found: 2, titles: '"Set up the project", "Write tests"' } },
    ]);
    expect(said([...shop, "Deploy"])).toEqual([]);
  });

  test("knows items that had no ids at first, but not one namesake of theirs", () => {
    const rows = shop.map((title, index) => item(`issue ${index + 1}`, title, { isPosition: true }));
    const earlier = after(plan(rows, "github"));
    expect(newTitles(plan(numbered([...shop, "Deploy"]), "github", earlier))).toEqual(["Deploy"]);
    const blog = ["Add posts", "Add a feed", "Write tests"];
    expect(newTitles(plan(numbered(blog), "github", earlier))).toEqual(blog);
  });

  test("knows a backlog under a new prefix, but not another that shares one number and title", () => {
    const keyed = (prefix, titles) => titles.map((title, index) => item(`${prefix}-${index + 1}`, title));
    const earlier = after(plan(keyed("WEB", shop)));
    expect(newTitles(plan(keyed("APP", [...shop.with(1, "Add a basket"), "Deploy"]), "jira", earlier))).toEqual([
      "Deploy",
    ]);
    const blog = ["Set up the project", "Add posts", "Add a feed"];
    expect(newTitles(plan(keyed("BLOG", blog), "jira", earlier))).toEqual(blog);
  });

  test("knows an archived task of Backlog.md whose id has gone to a new one", () => {
    const first = plan([item("TASK-1", "Cart"), item("TASK-2", "Wishlist")], "backlog-md");
    const later = [item("TASK-1", "Cart"), item("TASK-2", "Tax"), item("TASK-2 (archived)", "Wishlist")];
    const second = plan(later, "backlog-md", after(first));
    expect(newTitles(second)).toEqual(["Tax"]);
    expect(plan(later, "backlog-md", after(first, second)).tasks).toEqual([]);
  });

  test("tells two specs apart by their folders, and follows one that is archived or copied", () => {
    const earlier = after(plan(byPosition(shop, "add-cart"), "tasks-md"));
    const edited = shop.with(1, "Send receipts");
    const newIn = (folder, titles) => newTitles(plan(byPosition(titles, folder), "tasks-md", earlier));
    expect(newIn("add-receipts", edited)).toEqual(edited);
    expect(newIn("2026-01-05-add-cart", edited)).toEqual(["Send receipts"]);
    expect(newIn("Downloads", [...shop, "Deploy"])).toEqual(["Deploy"]);
  });

  test("knows a repository's issues by its name, whatever they are called now", () => {
    const issue = (id, title, dependsOn = []) => item(id, title, { list: "team/shop", dependsOn });
    const earlier = after(plan([issue("#1", "Cart"), issue("#2", "Tax")], "github"));
    const second = plan([issue("#2", "Add VAT"), issue("#3", "Receipts", ["#1"])], "github", earlier);
    expect([newTitles(second), waitsOf(second)]).toEqual([["Receipts"], ["#3>task #1"]]);
  });

  test("of two lists that are alike, each is known as itself", () => {
    const [one, two] = [byPosition(shop, "one"), byPosition([...shop.slice(0, 3), "Deploy"], "two")];
    const first = plan(one, "tasks-md");
    const second = plan([...two, ...one], "tasks-md", after(first));
    expect(newTitles(second)).toEqual(newTitles({ tasks: two }));
    expect(plan([...two, ...one], "tasks-md", after(first, second)).tasks).toEqual([]);
  });

  test("goes by lasting ids: a renamed item is known, a namesake is new, and a link may lead to an earlier file", () => {
    const first = plan([item("A-1", "Fix tests"), item("A-2", "Old name")]);
    const second = plan(
      [item("A-2", "Something else"), item("A-3", "Fix tests", { dependsOn: ["A-1"] })],
      "jira",
      after(first),
    );
    expect([newTitles(second), waitsOf(second)]).toEqual([["Fix tests"], ["A-3>task A-1"]]);
    expect(plan([item("A-1", "Fix tests"), item("A-3", "Fix tests")], "jira", after(first, second)).tasks).toEqual([]);
  });
});
