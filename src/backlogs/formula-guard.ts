/**
 * A spreadsheet runs a cell that starts with one of these characters, or their wide forms, unless an apostrophe comes
 * first. Some do so after spaces too. csv-stringify's `escape_formulas` also adds an apostrophe, but a reader could not
 * tell it from a text's own.
 */
const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;

export function withFormulaGuard(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}

export function withoutFormulaGuard(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
