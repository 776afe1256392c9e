/**
 * A spreadsheet runs a cell that starts with one of these characters, or their wide forms, unless an apostrophe comes
 * first. Some do so after spaces too. csv-stringify's `escape_formulas` also adds an apostrophe, but a reader could not
 * tell it from a text's own.
 */
const SIGN = "[=+\\-@＝＋－＠]";
const FORMULA = new RegExp(`^'*(?:[\\t\\r]|\\s*${SIGN})`);

/**
 * Where semicolons are the custom, a spreadsheet does not see this file's quotes, and starts a cell after each semicolon
 * and line break of a text. A Markdown list's line is spared unless it has the "(" or "|" that calling anything takes.
 */
const LEAD = `'*(?:"|[^\\S\\r\\n])*`;
const INNER_FORMULAS = [
  [";", `${LEAD}${SIGN}`],
  ["[\\r\\n]", `${LEAD}(?:[=＝]|${SIGN}[^;\\r\\n]*[(|])`],
];

function beforeInnerFormulas(mark: string): RegExp {
  return new RegExp(INNER_FORMULAS.map(([start, formula]) => `(?<=${start})${mark}(?=${formula})`).join("|"), "g");
}

const [UNGUARDED, GUARDED] = [beforeInnerFormulas(""), beforeInnerFormulas("'")];

export function withFormulaGuard(text: string): string {
  return (FORMULA.test(text) ? `'${text}` : text).replace(UNGUARDED, "'");
}

/** Only for Chorus's own export, since in any other file such an apostrophe is the text's. */
export function withoutInnerGuards(cell: string): string {
  return cell.replace(GUARDED, "");
}

export function withoutFormulaGuard(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
