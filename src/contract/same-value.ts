import { isRecord } from "./collections.ts";

/**
 * Whether a field still holds what an editor read. A form keeps a number as text and nothing as "", so those are no
 * difference, and neither are line ends or the space around a text, which saving may change.
 */
export function isSameValue(one: unknown, other: unknown): boolean {
  if (Array.isArray(one) || Array.isArray(other)) {
    const [left, right] = [[one ?? []].flat(), [other ?? []].flat()];
    return left.length === right.length && left.every((item, index) => isSameValue(item, right[index]));
  }
  if (isRecord(one) && isRecord(other))
    return Object.keys({ ...one, ...other }).every((key) => isSameValue(one[key], other[key]));
  return !isRecord(one) && !isRecord(other) && plain(one) === plain(other);
}

function plain(value: unknown): string {
  return String(value ?? "")
    .replaceAll("\r\n", "\n")
    .trim();
}
