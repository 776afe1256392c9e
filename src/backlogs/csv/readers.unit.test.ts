import { describe, expect, test } from "vitest";
import { readBacklog } from "../read.ts";
import { sentenceOf } from "../remarks.ts";

function read(lines, kind) {
  const backlog = readBacklog([{ path: "tasks.csv", bytes: new TextEncoder().encode(lines.join("\r\n")) }], kind);
  const each = (field) => backlog.items.map((item) => item[field]);
  return { ...backlog, each, said: backlog.remarks.map(sentenceOf) };
}

describe("Jira", () => {
  test("an issue keeps its text, criteria, comments and other columns", () => {
    const { kind, items, said } = read([
      "Summary,Issue key,Issue id,Status,Priority,Created,Labels,Labels,Description,Comment,Comment,Custom field (Acceptance Criteria),Custom field (Story Points),Custom field (Rank)",
      'Add tax,SHOP-7,1007,In Review,Highest,03/Apr/25 9:26 AM,cart,legal,"h2. Why\r\nIt is *due*.",04/Apr/25 1:00 PM;maintainer;Yes; soon,"a;b;c","* Net\n* Gross",5,0|i001:',
    ]);
    expect(kind).toBe("jira");
    expect(items).toMatchObject([
      {
        id: "SHOP-7",
        number: 7,
        isPosition: false,
        title: "Add tax",
        description: "## Why\n\nIt is **due**.",
        status: "open",
        priority: "high",
        storyPoints: undefined,
        createdAt: undefined,
        criteria: [{ description: "Net" }, { description: "Gross" }],
        comments: [{ author: "maintainer", text: "Yes; soon\n\n(04/Apr/25 1:00 PM)" }, { text: "a;b;c" }],
        details: [
          ["Status", "In Review"],
          ["Priority", "Highest"],
          ["Created", "03/Apr/25 9:26 AM"],
          ["Labels", "cart, legal"],
          ["Story Points", "5"],
        ],
      },
    ]);
    expect(said).toEqual([expect.stringContaining("left out: Rank.")]);
  });

  test("only a link of the type Blocks blocks, from either side and by key or id", () => {
    const { each, said } = read([
      "Summary,Issue key,Issue id,Inward issue link (Blocks),Inward issue link (Blocks),Outward issue link (Blocks),Outward issue link (Relates),Outward issue link (Depends)",
      "Cart,SHOP-1,1001,,,1002,SHOP-2,",
      "Tax,SHOP-2,1002,SHOP-1,OPS-9,,,SHOP-1",
    ]);
    expect(each("dependsOn")).toEqual([[], ["SHOP-1", "OPS-9"]]);
    expect(each("blocks")).toEqual([["SHOP-2"], []]);
    expect(each("details")).toEqual([
      [["Outward issue link (Relates)", "SHOP-2"]],
      [["Outward issue link (Depends)", "SHOP-1"]],
    ]);
    expect(said).toEqual([expect.stringContaining('"Outward issue link (Depends)" does not say which')]);
  });

  test("a parent is found by its id, its key or its epic name, and comes before the epic", () => {
    const { each } = read([
      "Summary,Issue key,Issue id,Custom field (Epic Link),Parent id,Parent key,Custom field (Epic Name)",
      "Checkout,SHOP-1,1001,,,,Paying",
      "Cart,SHOP-2,1002,Paying",
      "Tax,SHOP-3,1003,SHOP-1,1002",
      "Ship,SHOP-4,1004,,900,OPS-9",
    ]);
    expect(each("parent")).toEqual([undefined, "SHOP-1", "SHOP-2", "OPS-9"]);
    expect(each("details")[2]).toEqual([["Epic Link", "SHOP-1"]]);
  });

  test.each([
    ["Live", "Done", "", "done"],
    ["Closed", "Done", "Won’t Do", "closed"],
    ["Done", "", "Duplicate", "closed"],
    ["Cancelled", "Done", "Done", "closed"],
    ["Resolved", "In Progress", "", "open"],
    ["Rejected", "In Progress", "", "open"],
    ["Reopened", "", "Won't Fix", "open"],
    ["Live", "", "Fixed", "done"],
    ["Sign-off", "", "Unresolved", "open"],
  ])("the status %j in the category %j with the resolution %j is %s", (status, category, resolution, expected) => {
    const { each, said } = read([
      "Summary,Issue key,Status,Status Category,Resolution",
      `Cart,SHOP-1,${status},${category},${resolution}`,
    ]);
    expect([each("status"), said]).toEqual([[expected], []]);
  });

  test.each([
    ["Zusammenfassung;Vorgangsschlüssel;Status;Priorität;Eingehende Vorgangsverknüpfung (Blocks)", "Fertig;Hoch"],
    ["Résumé;Clé de ticket;État;Priorité;Lien du ticket entrant (Blocks)", "Terminé(e);Élevée"],
    ["Resumen;Clave de incidencia;Estado;Prioridad;Enlace de incidencia entrante (Bloquea)", "Finalizada;Alta"],
    ["Resumo;Chave da item;Status;Prioridade;Link de item interno (Blocks)", "Concluído;Alta"],
    ["要約;課題キー;ステータス;優先度;課題内部リンク (Blocks)", "完了;高"],
    ["概要;问题关键字;状态;优先级;内向问题链接（Blocks）", "已完成;最高"],
    ["Тема;Ключ проблемы;Статус;Приоритет;Входящая связь (Blocks)", "Готово;Высокий"],
    ["요약;이슈 키;상태;우선 순위;내부 이슈 링크 (Blocks)", "완료;높음"],
  ])("it reads the header %s", (header, words) => {
    expect(read([header, `Cart;SHOP-2;${words};SHOP-1`])).toMatchObject({
      kind: "jira",
      items: [{ id: "SHOP-2", title: "Cart", status: "done", priority: "high", dependsOn: ["SHOP-1"] }],
    });
  });

  test("exports that were pasted together are each read by their own header", () => {
    const { each, said } = read([
      "Summary,Issue key,Issue id,Labels,Status",
      "Cart,SHOP-1,1,web,Done",
      "Summary,Issue key,Issue id,Labels,Labels,Status",
      "Tax,SHOP-2,2,web,legal,Done",
    ]);
    expect(each("status")).toEqual(["done", "done"]);
    expect(said).toEqual([expect.stringContaining("Line 3 is another header")]);
  });

  test("an attachment's address gives every issue its link", () => {
    const attachment = "1/Apr/25 9:00 AM;maintainer;a.png;https://example.com/jira/secure/attachment/1/a.png";
    expect(read(["Summary,Issue key,Attachment", `Cart,SHOP-1,${attachment}`, "Tax,SHOP-2"]).each("url")).toEqual([
      "https://example.com/jira/browse/SHOP-1",
      "https://example.com/jira/browse/SHOP-2",
    ]);
  });
});

test("Linear's dates decide the status, and its short rows, links and guarded cells are read", () => {
  const { kind, each, said } = read([
    "ID,Title,Description,Status,Priority,Created,Completed,Canceled,Archived,Parent issue,Blocked by",
    "ENG-1,'-1 in the cart,'> Said,In QA,Urgent,Tue Apr 01 2025 12:00:00 GMT+0200 (CEST),2025-04-02T08:00:00.000Z",
    "ENG-2,Tax,,Shelved,No priority,2025-04-01T11:00:00.000Z,,2025-04-02T08:00:00.000Z",
    'ENG-3,Ship,,Todo,Low,,,,2025-04-02T08:00:00.000Z,ENG-1,"ENG-2, OPS-9"',
  ]);
  expect(kind).toBe("linear");
  expect([each("title")[0], each("description")[0]]).toEqual(["-1 in the cart", "> Said"]);
  expect(each("status")).toEqual(["done", "closed", "closed"]);
  expect(each("priority")).toEqual(["high", undefined, "low"]);
  expect(each("createdAt")).toEqual(["2025-04-01T10:00:00.000Z", "2025-04-01T11:00:00.000Z", undefined]);
  expect([each("parent")[2], each("dependsOn")[2]]).toEqual(["ENG-1", ["ENG-2", "OPS-9"]]);
  expect(said).toEqual([expect.stringContaining("archived unfinished (1) arrive closed")]);
});

test("an issue that Linear has started and not ended is open, whatever its team calls that", () => {
  const statuses = ["Merged", "Rejected", "Ready for QA", "Done"];
  const { each, said } = read([
    "ID,Team,Title,Status,Started,Completed,Canceled",
    ...statuses.map((status, index) => `ENG-${index},Shop,Cart,${status},2025-04-01T11:00:00.000Z`),
  ]);
  expect([each("status"), said]).toEqual([["open", "open", "open", "done"], []]);
});

test("a status that another column overrules is kept in the description", () => {
  expect(read(["Title,Status,Status Category", "Cart,Done,In Progress"]).items).toMatchObject([
    { status: "open", details: [["Status", "Done"]] },
  ]);
});

describe("any other table", () => {
  test("the best name of a field wins, and the other columns are details", () => {
    expect(read(["name,task_title,,Created,Notes", "maintainer,Cart,soon,01/02/2025,Why"])).toMatchObject({
      kind: "csv",
      items: [
        {
          id: "row 1",
          isPosition: true,
          title: "Cart",
          description: "Why",
          details: [
            ["name", "maintainer"],
            ["Column 3", "soon"],
            ["Created", "01/02/2025"],
          ],
        },
      ],
    });
  });

  test("a link names a row by its id or its title, unless two rows have that title", () => {
    const rows = ['1,"Cart, basket",-', "2,Test,1.0", '3,Test,"cart, basket"', "4,Ship,#1 #2", "5,Tell,Ship; Test"];
    expect(read(["ID,Title,Depends on", ...rows]).each("dependsOn")).toEqual([
      [],
      ["1"],
      ["1"],
      ["1", "2"],
      ["4", "Test"],
    ]);
  });

  test("a ticked Done column finishes a row that has no status", () => {
    const rows = ["A,TRUE", "B,x", "C,2025-04-01", "D,FALSE", "E,0.2025", "F,"];
    expect(
      read(["Task,Done", ...rows])
        .each("status")
        .join(),
    ).toBe("done,done,done,open,open,open");
  });

  test("a tick that the status contradicts is kept", () => {
    const { each } = read(["Task,Status,Done", "A,To do,x", "B,Done,x", "C,To do,FALSE"]);
    expect([each("status"), each("details")]).toEqual([
      ["open", "done", "open"],
      [[["Done", "x"]], [], []],
    ]);
  });

  test("unknown statuses and skipped rows are named", () => {
    const { each, said } = read(["Title,Status,Points", "A,Parked", "B,Parked", "C,Closed", ",open,3", "Total,,3"]);
    expect(each("status")).toEqual(["open", "open", "done"]);
    expect(said).toEqual([
      expect.stringContaining('"Parked", so the items that have it (2) arrive open'),
      expect.stringContaining('line 5 has no title, and was skipped: "open, 3"'),
      expect.stringContaining("line 6"),
    ]);
  });

  test("only Chorus's own export has checks, and means given up by closed", () => {
    const row = "SHOP-1,''=A1,closed,\"1. It adds up.\n   $ npm test\",1.5";
    expect(read(["Key,Title,Status,Acceptance criteria,Agent hours", row]).items).toMatchObject([
      { title: "'=A1", status: "closed", storyPoints: 1.5, criteria: [{ check: "npm test" }], details: [] },
    ]);
    const [other] = read(["Key,Title,Status,Acceptance criteria,Estimate", row]).items;
    expect([other.status, other.criteria]).toEqual(["done", [{ description: "It adds up.\n$ npm test" }]]);
  });
});
