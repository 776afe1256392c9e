import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../core/collections.ts";

/** Sets the value at a path, where -1 appends to a list. Undefined removes it. */
export type JsonEdit = [path: (string | number)[], value: unknown];

/**
 * The same edit, made at the deepest table or list that exists, or nothing if it would change nothing. That is the
 * only kind that the JSON5 and YAML editors need to know.
 */
export function anchor(settings: unknown, [path, value]: JsonEdit): JsonEdit | undefined {
  let parent = settings;
  for (const [depth, step] of path.entries()) {
    if (parent === undefined || parent === null) {
      if (value === undefined) return undefined;
      const nest = (inner: unknown, key: string | number): unknown => (key === -1 ? [inner] : { [key]: inner });
      return [path.slice(0, depth), path.slice(depth).reduceRight(nest, value)];
    }
    const isList = typeof step === "number";
    if (isList ? !Array.isArray(parent) : !isRecord(parent))
      throw new Error(`${path.slice(0, depth).join(".") || "it"} must be a ${isList ? "list" : "table of settings"}`);
    parent = (parent as Record<string | number, unknown>)[step];
  }
  return isDeepStrictEqual(parent, value) ? undefined : [path, value];
}

/** Puts `item` on the list at `path`, whose value is now `list`. */
export function listing(path: string[], list: unknown, item: string): JsonEdit[] {
  return Array.isArray(list) && list.includes(item) ? [] : [[[...path, -1], item]];
}

/** Takes it off. */
export function unlisting(path: string[], list: unknown, item: string): JsonEdit[] {
  const places = Array.isArray(list) ? [...list.keys()].filter((place) => list[place] === item) : [];
  return places.reverse().map((place) => [[...path, place], undefined]);
}
