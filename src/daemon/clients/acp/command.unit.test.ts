import { homedir } from "node:os";
import { expect, test } from "vitest";
import { acpCommand, wordsOf } from "./command.ts";

test.skipIf(process.platform === "win32")("a command is split as a shell would split it", () => {
  expect(wordsOf(String.raw`~/my\ agent --name "a b" '$5; #1' --allow=* ""`)).toEqual([
    `${homedir()}/my agent`,
    ...["--name", "a b", "$5; #1", "--allow=*", ""],
  ]);
});

test.for([
  ["agent; rm x", /cannot have ;/],
  ["agent > log", /cannot have >/],
  ["agent $(id)", /not run by a shell/],
  ["agent $HOME", /cannot have \$HOME/],
  ["env MODE=1", /needs --acp-command/],
  [" ", /needs --acp-command/],
] as const)("the command %j is refused", ([command, message]) => {
  expect(() => acpCommand(command)).toThrow(message);
});

test.for(["env MODE=1 opencode acp", "A=1 B='x y' /opt/opencode acp"])("%j is known to start OpenCode", (command) => {
  const { title, caveats } = acpCommand(command);
  expect([title, caveats("edits")]).toEqual(["OpenCode", []]);
});

test("a command whose program is missing says so", () => {
  expect(String(acpCommand("/no/such/agent acp").locate())).toMatch(/--acp-command.* \/no\/such\/agent, which is not/);
});
