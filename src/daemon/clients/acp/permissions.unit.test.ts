import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchDir } from "../../../../test/support/scratch.ts";
import { WORKERS_VARIABLE } from "../../../client/connection.ts";
import { ALLOW_LEVELS } from "../../choices.ts";
import { refusalOf } from "./permissions.ts";

function scene() {
  const [cwd, outside] = [scratchDir("worktree"), scratchDir("outside")];
  for (const folder of ["src", ".claude", "shared"]) mkdirSync(join(cwd, folder));
  symlinkSync(outside, join(cwd, "out"));
  symlinkSync(join(outside, "missing"), join(cwd, "dangling"));
  symlinkSync(".claude", join(cwd, "settings"));
  symlinkSync("shared", join(cwd, ".gemini"));
  symlinkSync("src", join(cwd, "lib"));
  const levelsFor = (call: object, env = {}) =>
    ALLOW_LEVELS.filter((allow) => !refusalOf({ toolCallId: "1", ...call }, { allow, env, workplace: { cwd } }));
  return { cwd, outside, levelsFor };
}

const on = (kind: string, ...paths: string[]) => ({ kind, locations: paths.map((path) => ({ path })) });

describe.skipIf(process.platform === "win32")("an agent that asks", () => {
  test("may read inside its folder at every level, and edit there from the level edits", () => {
    const { cwd, levelsFor } = scene();
    for (const path of [join(cwd, "src/new/a.ts"), "lib/a.ts", ".github/workflows/ci.yml", ".env.example", "..a"]) {
      expect(levelsFor(on("read", path)), path).toEqual(ALLOW_LEVELS);
      expect(levelsFor(on("edit", path)), path).toEqual(["edits", "all"]);
    }
    expect(levelsFor(on("search", cwd))).toEqual(ALLOW_LEVELS);
    expect(levelsFor(on("move", "a.ts", "src/a.ts"))).toEqual(["edits", "all"]);
  });

  test("needs the level all for a path that may lead out of its folder", () => {
    const { cwd, outside, levelsFor } = scene();
    const paths = [
      outside,
      `${cwd}-2/a`,
      "../a",
      "out/a",
      "out/../a",
      "dangling",
      "~/a",
      "$HOME/a",
      "file:///a",
      "a\0",
    ];
    for (const path of paths)
      for (const kind of ["read", "edit"]) expect(levelsFor(on(kind, "src/a.ts", path)), path).toEqual(["all"]);
  });

  test("needs the level all to change git's or a client's files, under any of their names", () => {
    const { levelsFor } = scene();
    const paths = [".git", "a/.git/hooks/x", ".Cursor/hooks.json", ".qwen./x", "settings/x", ".gemini/settings.json"];
    for (const path of [...paths, ".github/hooks/x.json", "a/.env"])
      expect(levelsFor(on("edit", path)), path).toEqual(["all"]);
    expect(levelsFor(on("move", "shared", ".github"))).toEqual(["all"]);
    expect(levelsFor(on("read", ".env.local"))).toEqual(["all"]);
  });

  test("is judged by every path that it names, and refused where it names none", () => {
    const { outside, levelsFor } = scene();
    const inside = on("edit", "a.ts");
    expect(levelsFor({ ...inside, content: [{ type: "diff", path: outside, newText: "" }] })).toEqual(["all"]);
    expect(levelsFor({ ...inside, rawInput: { file_path: outside } })).toEqual(["all"]);
    expect(levelsFor({ kind: "edit", title: "a.ts" })).toEqual(["all"]);
  });

  test("needs the level all for a command, the web, a change of mode, and whatever is unknown", () => {
    const { levelsFor } = scene();
    for (const kind of ["execute", "fetch", "switch_mode", "think", "other", undefined])
      expect(levelsFor(on(kind, "a.ts")), kind).toEqual(["all"]);
  });

  test.for([
    { name: "mcp__chorus__chorus_finish_task", kind: "edit" },
    { _meta: { "gemini-cli": { mcp: { server_name: "chorus", tool_name: "chorus_ask" } } } },
    { _meta: { toolName: "mcp__chorus__chorus_ask" } },
    { _meta: { goose: { toolCall: { toolName: "chorus__chorus_ask" } } } },
    { _meta: { kiro: { mcpServerName: "chorus", toolName: "chorus_ask" } }, title: "Running: @chorus/chorus_ask" },
    { title: "chorus_chorus_ask", kind: "other", rawInput: {} },
    { title: "chorus-chorus_ask: chorus_ask", kind: "other", rawInput: {} },
  ])("may always call Chorus: %j", (call) => {
    expect(scene().levelsFor(call)).toEqual(ALLOW_LEVELS);
  });

  test.for([
    { title: "chorus_chorus_ask", kind: "execute" },
    { title: "chorus_chorus_ask", kind: "fetch" },
    { title: "chorus_chorus_ask", rawInput: { command: "rm -r ." } },
    { title: "chorus_chorus_ask", name: "shell" },
    { title: "chorus_chorus_ask; rm -r ." },
    { title: "chorus_chorus_ask", rawInput: { query: "chorus_chorus_ask" } },
    { title: "chorus_chorus_ask", rawInput: undefined },
    { title: "chorus_ask" },
    { title: "Running: @chorus/chorus_ask" },
    { name: "mcp__notes__chorus_ask" },
    { name: "mcp__my_chorus__chorus_ask" },
  ])("cannot pass another tool off as Chorus's: %j", (call) => {
    expect(scene().levelsFor({ rawInput: {}, ...call })).toEqual(["all"]);
  });

  test.for([
    { _meta: { toolName: "mcp__drive__get_file" } },
    { name: "mcp__github__create_or_update_file" },
    { _meta: { "gemini-cli": { mcp: { server_name: "drive", tool_name: "get_file" } } } },
    { _meta: { kiro: { mcpServerName: "drive", toolName: "get_file" } } },
  ])("needs the level all for another server's tool that looks like one for files: %j", (call) => {
    const { levelsFor } = scene();
    for (const kind of ["read", "edit"])
      expect(levelsFor({ ...call, kind, rawInput: { path: "README.md" } }), kind).toEqual(["all"]);
  });

  test("never gets the saved reviewer's server in a repository", () => {
    const call = { name: "mcp__chorus-reviewer__chorus_review_task" };
    expect(scene().levelsFor(call, { [WORKERS_VARIABLE]: "1" })).toEqual([]);
  });
});
