import { expect, test } from "vitest";
import { readDiff } from "./diff-lines.ts";

const GIT_DIFF = `diff --git a/db/schema.sql b/db/schema.sql
index 3b18e51..a9c2f04 100644
--- a/db/schema.sql
+++ b/db/schema.sql
@@ -10,3 +10,3 @@ create table orders
 id uuid,
--- a comment
+++ counter
 total int
diff --git a/old name.txt b/old name.txt
deleted file mode 100644
--- a/old name.txt
+++ /dev/null
@@ -1 +0,0 @@
-gone
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
`;

test("a git diff is sorted into its files, and a changed line that looks like a header stays a line", () => {
  const files = readDiff(GIT_DIFF);

  expect(files.map(({ name }) => name)).toEqual(["db/schema.sql", "old name.txt", "logo.png"]);
  expect(files[0].lines.slice(1)).toEqual([
    { kind: "context", text: " id uuid,", before: 10, after: 10 },
    { kind: "removed", text: "--- a comment", before: 11 },
    { kind: "added", text: "+++ counter", after: 11 },
    { kind: "context", text: " total int", before: 12, after: 12 },
  ]);
});

test("CRLF reads like LF", () => {
  expect(readDiff(GIT_DIFF.replaceAll("\n", "\r\n"))).toEqual(readDiff(GIT_DIFF));
});

test("a diff with prose, wrong counts and a cut end hides no line", () => {
  const lines = ["My change:", "@@ -1,1 +1,1 @@", "-a", "+b", "+beyond the count", "... 200 more lines"];

  expect(readDiff(lines.join("\n")).flatMap((file) => file.lines.map(({ text }) => text))).toEqual(lines);
});

test("an empty diff has no files", () => {
  expect(readDiff("")).toEqual([]);
});
