import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { machineKindOf } from "./paths.ts";
import { linesOf, readDiff } from "./read-diff.ts";
import { changesSince } from "./since.ts";
import { visibleCode } from "./visible.ts";

const GIT_DIFF = `diff --git a/db/schema.sql b/db/schema.sql
index 3b18e51..a9c2f04 100644
--- a/db/schema.sql
+++ b/db/schema.sql
@@ -10,3 +10,3 @@ create table orders
 id uuid,
--- a comment
+++ counter
 total int
\\ No newline at end of file
diff --git a/old name.txt b/old name.txt
deleted file mode 100644
--- a/old name.txt\t
+++ /dev/null
@@ -1 +0,0 @@
-gone
diff --git a/logo.png b/logo.png
Binary files a/logo.png and b/logo.png differ
diff --git a/run b/run.sh b/run b/run.sh
old mode 100644
new mode 100755
diff --git a/plan.md "b/docs/\\350\\256\\276\\350\\256\\241.md"
similarity index 100%
rename from plan.md
rename to "docs/\\350\\256\\276\\350\\256\\241.md"
`;

test("a git diff is sorted into its files, and a changed line that looks like a header stays a line", () => {
  const files = readDiff(GIT_DIFF);

  expect(files).toMatchObject([
    { path: "db/schema.sql", oldBlob: "3b18e51" },
    { path: "old name.txt", status: "deleted" },
    { path: "logo.png", isBinary: true, hunks: [] },
    { path: "run b/run.sh", oldMode: "100644", newMode: "100755" },
    { path: "docs/设计.md", oldPath: "plan.md", status: "renamed" },
  ]);
  expect(files.filter(({ isDoubtful }) => isDoubtful)).toEqual([]);
  expect(linesOf(files[0])).toEqual([
    { kind: "context", text: "id uuid,", before: 10, after: 10 },
    { kind: "removed", text: "-- a comment", before: 11 },
    { kind: "added", text: "++ counter", after: 11 },
    { kind: "context", text: "total int", before: 12, after: 12, lacksNewline: true },
  ]);
});

test.each([
  [String.raw`diff --git "a/docs/\350\256\276.md" "b/docs/\350\256\276.md"`, "docs/设.md"],
  [String.raw`diff --git "a/设\t\"b\"\\350.md" "b/设\t\"b\"\\350.md"`, '设\t"b"\\350.md'],
  ['--- /dev/null\n+++ "b/\\350\\256\\276 1.md"\t', "设 1.md"],
  ["diff --git a/x a/x\n--- a/x\n+++ a/x", "a/x"],
  ["diff --git i/x w/x\n--- i/x\n+++ w/x", "x"],
  ["--- x.orig\t2026-01-01\n+++ x\t2026-01-02", "x"],
])("%s names its file", (diff, path) => {
  expect(readDiff(diff)).toMatchObject([{ path }]);
});

test("CRLF throughout reads like LF, and a file's own CRLF is kept", () => {
  expect(readDiff(GIT_DIFF.replaceAll("\n", "\r\n"))).toEqual(readDiff(GIT_DIFF));
  expect(linesOf(readDiff("@@ -1 +1 @@\n-a\n+a\r\n")[0]).map(({ text }) => text)).toEqual(["a", "a\r"]);
});

test("a diff with prose, wrong counts and a cut end hides no line", () => {
  const rows = ["My change:", "- a point", "--- a/x", "+++ b/x", "@@ -1 +1 @@", "-a", "+b", "+more", "... cut", "+end"];
  const files = readDiff(rows.join("\n"));

  expect(
    files.flatMap(({ hunks }) => hunks).map(({ heading, lines }) => [heading, ...lines.map(({ text }) => text)]),
  ).toEqual([["My change:\n- a point"], ["@@ -1 +1 @@", "a", "b", "more"], ["... cut"], ["", "end"]]);
  expect(files[1].isDoubtful).toBe(true);
  expect(linesOf(files[1]).at(-1).after).toBeUndefined();
  expect(readDiff("")).toEqual([]);
});

test("only its name makes a file a lock file or a generated one", () => {
  const names = ["a/package-lock.json", "Cargo.lock", "go.sum", "x.min.js", "src/file-lock.ts", "lock/main.go"];
  expect(names.map(machineKindOf)).toEqual(["lock", "lock", "lock", "generated", undefined, undefined]);
});

test("a character that would reverse or hide code is spelled out", () => {
  expect(visibleCode("\tif (a\u202e)\r")).toBe("\tif (a<U+202E>)␍");
});

describe("since an earlier round", () => {
  const text = (lines: string[]) => lines.map((line) => `${line}\n`).join("");
  const BASE = Array.from({ length: 40 }, (_, index) => `line ${index + 1}`);

  function diffOf(after: string[], { base = BASE, blobs = "", context = 3, path = "x" } = {}) {
    const patch = createTwoFilesPatch(`a/${path}`, `b/${path}`, text(base), text(after), "", "", { context });
    const index = `index ${blobs || `aaa..${Buffer.from(text(after)).toString("hex")}f`}`;
    return `diff --git a/${path} b/${path}\n${index}\n${patch.slice(patch.indexOf("--- "))}`;
  }
  const since = (earlier: string, later: string) => changesSince(readDiff(earlier), readDiff(later));

  test("on one base, the lines lead from the earlier file to the later one, under their real numbers", () => {
    const edit = fc.tuple(fc.nat(40), fc.nat(3), fc.array(fc.constantFrom("x", "y", "line 7"), { maxLength: 3 }));
    const version = fc
      .array(edit, { minLength: 1, maxLength: 4 })
      .map((edits) => edits.reduce((lines, [at, count, added]) => lines.toSpliced(at, count, ...added), BASE));
    fc.assert(
      fc.property(version, version, fc.constantFrom(0, 1, 3), (earlier, later, context) => {
        const lines = since(diffOf(earlier, { context }), diffOf(later, { context })).flatMap(linesOf);
        const result = earlier.filter(
          (_, at) => !lines.some(({ kind, before }) => kind === "removed" && before === at + 1),
        );
        for (const { kind, text, before, after } of lines) {
          if (before) expect(earlier[before - 1]).toBe(text);
          if (after) expect(later[after - 1]).toBe(text);
          if (kind === "added") result.splice(after - 1, 0, text);
        }
        expect(result).toEqual(later);
      }),
      { seed: 1, numRuns: 400 },
    );
  });

  test("after a rebase, the same change is left out, and another is shown whole", () => {
    const base = ["new on the base", ...BASE];
    const earlier = diffOf(BASE.with(20, "mine"));
    expect(since(earlier, diffOf(base.with(21, "mine"), { base, blobs: "bbb..ccc" }))).toEqual([]);

    const later = diffOf(base.with(21, "mine, mended"), { base, blobs: "bbb..ccc" });
    expect(since(earlier, later)).toEqual([{ ...readDiff(later)[0], since: "rebased" }]);
  });

  test("what cannot be compared is never called unchanged", () => {
    const whole = diffOf(BASE.with(20, "mine"));
    const unknowable = [
      whole.slice(0, whole.indexOf("+mine")),
      "diff --git a/x b/x\nToo large to show here. Read it on the branch b.\n",
      "diff --git a/x b/x\nBinary files a/x and b/x differ\n",
      whole + whole,
    ];
    for (const diff of unknowable) expect(since(diff, diff)[0].since).toBe("unknown");
    const masked = (blobs) => diffOf(BASE.with(3, "key = [masked]"), { blobs });
    expect(since(masked("aaa..bbb"), masked("aaa..ccc"))).toMatchObject([{ since: "unknown" }]);
  });

  test("a file that only one of the rounds has is named", () => {
    expect(since(diffOf([], { path: "old" }), diffOf([], { path: "new" }))).toMatchObject([
      { path: "new", since: "new" },
      { path: "old", since: "dropped" },
    ]);
  });
});
