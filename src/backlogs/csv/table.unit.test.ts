import { expect, test } from "vitest";
import { readTables } from "./table.ts";

const cellsOf = (text) => readTables(text).tables.flatMap(({ rows }) => rows.map(({ cells }) => cells));
const ROWS = [
  ["1", "Cart, basket; bag", "Two\nlines"],
  ["2", "Task"],
];

test.each([
  ["commas", 'ID,Title,Notes\n1,"Cart, basket; bag","Two\nlines"\n2,Task\n'],
  ["semicolons", 'ID;Title;Notes\n1;"Cart, basket; bag";"Two\nlines"\n2;Task'],
  ["tabs", 'ID\tTitle\tNotes\n1\tCart, basket; bag\t"Two\nlines"\n2\tTask\n'],
  ["Excel's sep= line", 'sep=|\nID|Title|Notes\n1|Cart, basket; bag|"Two\nlines"\n2|Task\n'],
  ["empty rows", '\n,,\nID,Title,Notes\n\n1,"Cart, basket; bag","Two\nlines"\n , ,\n2,Task\n,,\n'],
  ["spaces and capitals", ' id , TITLE ,notes\n1, "Cart, basket; bag" , "Two\nlines"\n2, Task\n'],
])("a table with %s gives the same rows", (_, text) => {
  expect(cellsOf(text)).toEqual(ROWS);
  expect(readTables(text).remarks).toEqual([]);
});

test("lines above the header are named, even one that is a column's name", () => {
  const { tables, remarks } = readTables("Summary;;\nShop, spring\nID;Title;Notes\n1;Cart;\n");
  expect(tables).toEqual([{ header: ["ID", "Title", "Notes"], rows: [{ line: 4, cells: ["1", "Cart", ""] }] }]);
  expect(remarks.map(({ values }) => values)).toEqual([
    { line: 1, text: "Summary" },
    { line: 2, text: "Shop, spring" },
  ]);
});

test("a row is not taken for the header because its cells are names of columns", () => {
  expect(cellsOf("Title,Type,Stage\nCart,Task,Done\n")).toEqual([["Cart", "Task", "Done"]]);
  expect(() => readTables("ID,Type,Status\n1,Task,Done\n")).toThrow('starts with "ID,Type,Status"');
});

test("in a file of one column, a comma separates nothing", () => {
  expect(cellsOf('Title\nCart, basket; bag\n"Tax, too"\n')).toEqual([["Cart, basket; bag"], ["Tax, too"]]);
});

test("stray quotation marks stay in their cell", () => {
  const cells = cellsOf('Title,Notes\nA 5" screen,"Save" does nothing\n"""A"", b",c\n');
  expect(cells).toEqual([
    ['A 5" screen', '"Save" does nothing'],
    ['"A", b', "c"],
  ]);
});

test.each([
  ["to the end of the file", '2,"Tax,open\n3,Ship,open\n'],
  ["to a later row's quoted cell", '2,"Tax,open\n3,"Ship, fast",open\n'],
  ["to its own row's next cell", '2,"Tax,"open"\n'],
])("a quote that stays open %s is refused by its line", (_, rest) => {
  expect(() => readTables(`ID,Title,Status\n1,"Two\nlines",open\n${rest}`)).toThrow(
    "line 4 has a cell that starts with",
  );
});

test("a row that is longer than the header is refused, or named if the extra cells are empty", () => {
  const start = "Title,Status,Notes\nCart,open,\n";
  expect(() => readTables(`${start}Tax, duty,open,soon\n`)).toThrow("line 3 has 4 cells, and the header has 3");
  expect(readTables(`${start}Tax, duty,open,\n`).remarks).toEqual([{ id: "row_may_be_shifted", values: { line: 3 } }]);
  expect(readTables("Title,Status\nCart,open,\nTax,open,\n").remarks).toEqual([]);
});
