import fc from "fast-check";
import { expect, test } from "vitest";
import { nameFor, oneLine } from "../contract/names.ts";
import { clientEnvironment, maskerOf } from "./clients/environment.ts";
import { fitDiff } from "./git/fit-diff.ts";

const ID = "0123abcd";

test("a name holds only letters, digits and inner hyphens, and fits a file system, whatever the title", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 500, size: "max" }), (title) => {
      const name = nameFor(title, ID);
      expect(name).toMatch(/^([\p{L}\p{M}\p{N}]+-)*0123abcd$/u);
      expect(Buffer.byteLength(name)).toBeLessThan(200);
    }),
    { seed: 7 },
  );
  expect(nameFor("--force ../$(rm -rf ~); 导出 CSV.lock", ID)).toBe("force-rm-rf-导出-csv-lock-0123abcd");
  expect(nameFor("$();", ID)).toBe(ID);
});

test("a title cannot add a line to the log or send the terminal a command", () => {
  expect(oneLine("a\r\nb\u001b[2J\u009b\u202e")).toBe("a b [2J");
});

test("a secret of the environment is masked as JSON writes it too", () => {
  const value = 'two "quoted"\nlines';
  expect(maskerOf({ DB_PASS: value })(JSON.stringify({ value }))).toBe('{"value":"[DB_PASS]"}');
});

test("the environment's secrets are masked, and its ordinary values are not", () => {
  const mask = maskerOf({ MODEL_API_KEY: "0123456789$&abc", USE_KEYRING: "true", HOME: "/home/someone/else" });
  expect(mask("0123456789$&abc is true in /home/someone/else")).toBe("[MODEL_API_KEY] is true in /home/someone/else");
});

test("a client inherits neither a person's password nor the reviewers' key", () => {
  const own = { DEFAULT_PASSWORD: "secret", CHORUS_REVIEWER_API_KEY: "cho_secret", EDITOR: "vi" };
  const env = clientEnvironment(own, { url: "http://localhost:8637", key: "cho_own" }, "/work");
  expect(JSON.stringify(env)).not.toContain("secret");
  expect(env).toMatchObject({ EDITOR: "vi", CHORUS_API_KEY: "cho_own" });
});

const patch = (name: string, lines: number) => `diff --git a/${name} b/${name}\n${"+é\n".repeat(lines)}`;

test("a diff over 1 MiB keeps its small files whole, and names the rest", () => {
  expect(fitDiff(patch("lock", 300_000) + patch("source", 2), "chorus/x")).toBe(
    `${patch("lock", 0)}Too large to show here. Read it on the branch chorus/x.\n${patch("source", 2)}`,
  );
  const many = fitDiff(Array.from({ length: 30_000 }, (_, n) => patch(`file${n}`, 30)).join(""), "chorus/x");
  expect(Buffer.byteLength(many)).toBeLessThanOrEqual(1024 * 1024);
  const [, unnamed] = /(\d+) more files are on the branch chorus\/x\.\n$/.exec(many);
  expect(many.match(/^diff --git/gm).length + Number(unnamed)).toBe(30_000);
});
