import { expect, test } from "vitest";
import { refusalOf } from "./guard.ts";

const mayRun = (command, kind = "chorus-task-reviewer") => !refusalOf({ tool: "Bash", args: { command }, kind });

test.each(["ls", "cat src/a.ts", 'head -n 50 "my 文件.md"', "grep -rnE 'a|b$' src --include='*.ts'"])(
  "a reviewer may run %s",
  (command) => expect(mayRun(command)).toBe(true),
);

test.each([
  "touch a",
  "catalog a",
  "cat a > b",
  "cat a; touch b",
  "cat a\ntouch b",
  "cat a | tee b",
  "cat a && touch b",
  'cat "$(touch b)"',
  "cat `touch b`",
  "cat \\' ; touch b ; echo '",
])("only a reviewer is refused %j", (command) => {
  expect(mayRun(command)).toBe(false);
  expect(mayRun(command, "default")).toBe(true);
});

test.each(["apply_patch", "spawn_agent", "mcp__other__write"])("a reviewer is refused %s", (tool) => {
  expect(refusalOf({ tool, args: {}, kind: "chorus-code-reviewer" })).toMatch(/only reads/);
});
