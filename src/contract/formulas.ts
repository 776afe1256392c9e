/**
 * A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe comes first. Text that has such
 * apostrophes of its own gets one more, so that taking one off always gives the text back.
 */
const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;

export function guardCell(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}

export function unguardCell(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}
