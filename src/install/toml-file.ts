import { parse as parseToml, patch as patchToml } from "@decimalturn/toml-patch";
import { type Plan, planText } from "./files.ts";

function readToml<Settings>(text: string): Settings {
  try {
    return parseToml(text);
  } catch (error) {
    const { line } = error as { line?: number };
    throw new Error(`${line ? `line ${line}` : "it"} is not valid TOML`);
  }
}

/** Leaves the text alone where it has that table already, or keeps its parent inline. */
function withTable(text: string, table: string): string {
  const longer = `${text.trimEnd()}\n\n[${table}]\n`.trimStart();
  try {
    parseToml(longer);
    return longer;
  } catch {
    return text;
  }
}

/**
 * `edit` changes the parsed settings in place. Comments and layout stay. Each of `tables` gets a heading at the end,
 * where it would otherwise become one long line at the top.
 */
export function planToml<Settings>(file: string, tables: string[], edit: (settings: Settings) => void): Promise<Plan> {
  return planText(file, (saved) => {
    const text = tables.reduce(withTable, saved);
    const settings = readToml<Settings>(text);
    edit(settings);
    return patchToml(text, settings);
  });
}
