import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import type { JsonEdit } from "./edits.ts";
import { type Plan, planText } from "./files.ts";

/** JSON may have comments and trailing commas, and keeps them. */
export function planJson<Settings>(file: string, edits: (settings: Settings) => JsonEdit[]): Promise<Plan> {
  return planText(file, (saved) => {
    const text = saved.trim() === "" ? "{}\n" : saved;
    const errors: ParseError[] = [];
    const settings = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
    if (errors[0]) {
      const line = text.slice(0, errors[0].offset).split("\n").length;
      throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
    }
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length, eol: "\n" };
    return edits(settings).reduce(
      (edited, [path, value]) => applyEdits(edited, modify(edited, path, value, { formattingOptions })),
      text,
    );
  });
}
