import { expect, test } from "vitest";
import { maskKeys } from "./masking.ts";

const tail = "aB3".repeat(12);

test.each([
  [`\\ncho_${tail}-_x end`, "\\ncho_[masked] end"],
  [`sk-ant-${tail} ghp_${tail}`, "sk-[masked] ghp_[masked]"],
  [`AKIA${"A1".repeat(8)}`, "AKIA[masked]"],
  [`-H "authorization: bearer ${tail}"`, '-H "authorization: bearer [masked]"'],
  ["postgres://app:hunter2@db/app", "postgres://app:[masked]@db/app"],
  [`DB_PASSWORD="${tail}" {"API_KEY": "${tail}"}`, 'DB_PASSWORD="[masked]" {"API_KEY": "[masked]"}'],
  [`CHORUS_API_KEY=cho_${tail}`, "CHORUS_API_KEY=[masked]"],
  [`-----BEGIN RSA PRIVATE KEY-----\n${tail}`, "-----BEGIN RSA PRIVATE KEY-----[masked]"],
])("a secret is masked, and what is around it stays: %s", (text, masked) => {
  expect(maskKeys(text)).toBe(masked);
});

test("text that only looks like a secret stays", () => {
  const text = "task-list-with-a-very-long-name, http://localhost:8637/a@b, API_KEY=$CHORUS_API_KEY, Bearer cho_...";
  expect(maskKeys(text)).toBe(text);
});
