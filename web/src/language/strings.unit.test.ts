import { expect, test } from "vitest";
import { chinese } from "./chinese.ts";

const english = Object.fromEntries(
  Object.entries(import.meta.glob("./*/en.ts", { eager: true, import: "default", base: "../" })).map(
    ([path, strings]) => [path.split("/").at(-2), strings],
  ),
);

function flatten(strings, prefix = ""): [string, string][] {
  return Object.entries(strings).flatMap(([key, value]) =>
    typeof value === "string" ? [[prefix + key, value]] : flatten(value, `${prefix}${key}.`),
  );
}

const zh = new Map(flatten(chinese));
// Chinese has one plural form, `_other`.
const en = new Map(flatten(english).filter(([key]) => !key.endsWith("_one")));

test("every string exists in both languages", () => {
  expect(en.size).toBeGreaterThan(500);
  expect(
    [...en.keys()].filter((key) => !zh.get(key)?.trim()),
    "missing from zh",
  ).toEqual([]);
  expect(
    [...zh.keys()].filter((key) => !en.has(key)),
    "missing from en",
  ).toEqual([]);
});

test("a translation has the placeholders and tags of its original", () => {
  const slots = (text = "") => (text.match(/{{.*?}}|<\/?\w+\/?>/g) ?? []).sort().join();
  expect([...en].filter(([key, text]) => zh.has(key) && slots(zh.get(key)) !== slots(text))).toEqual([]);
});

test("only names stay in English", () => {
  const NAMES = /{{.*?}}|Chorus|Markdown|PDF|Word|PRD?|ADR|Yolo|Claude Code|Codex|OpenCode|OpenClaw|Hermes/g;
  const isEnglish = (text) => !/\p{Script=Han}/u.test(text) && /[a-z]{2}/i.test(text.replace(NAMES, ""));
  expect([...zh].filter(([, text]) => isEnglish(text))).toEqual([]);
});
