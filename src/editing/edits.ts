import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../contract/collections.ts";
import { type Splice, spliced } from "./splices.ts";

export type Path = (string | number)[];

/** Sets the value at a path, where -1 appends to a list. Undefined removes it. */
export type Edit = [path: Path, value: unknown];

/** Reads a text in one format. What it throws is shown to the user, so it must not quote the text, which may hold keys. */
export type Format = (text: string) => {
  /** As the client reads them. Of a key that is repeated, the last one counts. */
  settings: unknown;
  /**
   * The next step towards an edit, whose path leads to a table or list that exists. Most edits take one step; a key
   * that is set twice takes two to remove. It is empty if there is no way.
   */
  splicesFor(edit: Edit): Splice[];
};

function childOf(parent: unknown, step: string | number): unknown {
  return (parent as Record<string | number, unknown>)[step];
}

/** The same edit, made at the deepest table or list that exists, or nothing if it would change nothing. */
function remainderOf(settings: unknown, [path, value]: Edit): Edit | undefined {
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
    parent = childOf(parent, step);
  }
  return isDeepStrictEqual(parent, value) ? undefined : [path, value];
}

/** What the settings are to be after an edit. */
function withEdit(settings: unknown, [[step, ...rest], value]: Edit): unknown {
  if (step === undefined) return value;
  const child = withEdit(childOf(settings, step), [rest, value]);
  if (Array.isArray(settings)) {
    if (step === -1) return [...settings, child];
    return child === undefined ? settings.toSpliced(Number(step), 1) : settings.with(Number(step), child);
  }
  const { [step]: _former, ...others } = settings as Record<string, unknown>;
  return child === undefined ? others : { ...others, [step]: child };
}

/** More than any file takes. It ends an edit whose steps lead nowhere. */
const MAX_STEPS = 200;

interface Draft extends ReturnType<Format> {
  text: string;
}

/** The text is read back after each step. Undefined unless it comes to say what was meant, and nothing else. */
function attempt(saved: Draft, format: Format, edit: Edit): Draft | undefined {
  const expected = withEdit(saved.settings, edit);
  let draft = saved;
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const text = spliced(draft.text, draft.splicesFor(edit));
    if (text === draft.text) return undefined;
    try {
      draft = { text, ...format(text) };
      if (isDeepStrictEqual(draft.settings, expected)) return draft;
      if (!isDeepStrictEqual(withEdit(draft.settings, edit), expected)) return undefined;
    } catch {
      return undefined;
    }
  }
  return undefined;
}

/** Makes the edits, and leaves every other byte as it is. */
export function editText<Settings>(text: string, format: Format, editsOf: (settings: Settings) => Edit[]): string {
  const saved: Draft = { text, ...format(text) };
  return editsOf((saved.settings ?? {}) as Settings).reduce((draft, [path, value]) => {
    // As the value will be read back: without its fields that are undefined.
    const edit = remainderOf(draft.settings, [path, value && JSON.parse(JSON.stringify(value))]);
    const edited = edit ? attempt(draft, format, edit) : draft;
    if (edited) return edited;
    const name = path.filter((step) => typeof step === "string").join(".");
    throw new Error(
      `${name} cannot be changed without changing other settings. It needs a plain value of its own, which no anchor or merge shares`,
    );
  }, saved).text;
}

/** Puts `item` on the list at `path`, whose value is now `list`. */
export function listing(path: string[], list: unknown, item: string): Edit[] {
  return Array.isArray(list) && list.includes(item) ? [] : [[[...path, -1], item]];
}

/** Takes it off. */
export function unlisting(path: string[], list: unknown, item: string): Edit[] {
  const places = Array.isArray(list) ? [...list.keys()].filter((place) => list[place] === item) : [];
  return places.reverse().map((place) => [[...path, place], undefined]);
}
