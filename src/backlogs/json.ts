import { visit } from "jsonc-parser";
import { BacklogError } from "./remarks.ts";

export type Fields = Record<string, unknown>;

export interface JsonRecord {
  /** Its line in JSON Lines, or its place in an array, from 1. */
  position: number;
  value: unknown;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The message of `JSON.parse` differs between browsers, and does not always name a place. */
function lineOfFault(text: string): number {
  let first: number | undefined;
  const onError = (_code: number, _offset: number, _length: number, line: number): void => {
    first ??= line + 1;
  };
  visit(text, { onError }, { disallowComments: true });
  return first ?? 1;
}

export function parseRecords(text: string, file: string): JsonRecord[] {
  const whole = parsed(text);
  if (whole !== undefined) return [whole].flat().map((value, index) => ({ position: index + 1, value }));

  const lines = text.split("\n");
  if (!/^\s*[[{].*[\]}]\s*$/.test(lines.find((line) => line.trim()) ?? ""))
    throw new BacklogError("json_broken", { file, line: lineOfFault(text) });
  return lines.flatMap((line, index) => {
    if (!line.trim()) return [];
    const value = parsed(line);
    if (value === undefined) throw new BacklogError("json_broken", { file, line: index + 1 });
    return [value].flat().map((one) => ({ position: index + 1, value: one }));
  });
}
