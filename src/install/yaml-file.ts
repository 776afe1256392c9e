import { isDeepStrictEqual } from "node:util";
import { type Document, isAlias, isMap, isScalar, type Node, parseDocument } from "yaml";
import { anchor, type JsonEdit } from "./edits.ts";
import { type Plan, planText } from "./files.ts";

function parse(text: string): Document {
  // As Python reads it: `no` is false, a chat's id of 19 digits is exact, and of two keys the last one counts.
  return parseDocument(text, { version: "1.1", intAsBigInt: true, uniqueKeys: false });
}

/** From a top-level key to the next one. */
function sectionOf(text: string, name: unknown): [start: number, end: number] | undefined {
  const { contents } = parse(text);
  const keys = isMap(contents) ? contents.items.map(({ key }) => key as Node) : [];
  const place = keys.findIndex((key) => isScalar(key) && key.value === name);
  const start = keys[place]?.range?.[0];
  return start === undefined ? undefined : [start, keys[place + 1]?.range?.[0] ?? text.length];
}

function apply(text: string, [path, value]: JsonEdit): string {
  const document = parse(text);
  const parentPath = path.slice(0, -1);
  for (const depth of parentPath.keys()) {
    // An edit inside an alias is for this place alone.
    const above = path.slice(0, depth + 1);
    const node = document.getIn(above, true);
    if (isAlias(node)) document.setIn(above, document.createNode(node.toJS(document)));
  }
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  const former = document.getIn(path, true) as Node | undefined;
  node.comment = former?.comment;
  node.commentBefore = former?.commentBefore;
  if (value === undefined) document.deleteIn(path);
  else if (path.length === 0) document.contents = node;
  else if (path.at(-1) === -1) document.addIn(parentPath, node);
  else document.setIn(path, node);

  const indent = /^( +)[\w"']/m.exec(text)?.[1]?.length ?? 2;
  const indentSeq = !/^( *)\S.*:\n\1- /m.test(text);
  const whole = document.toString({ lineWidth: 0, indent, indentSeq, flowCollectionPadding: false });

  // The library lays out all that it prints afresh, so take from it only the section that changed.
  const old = sectionOf(text, path[0]);
  const section = whole.slice(...(sectionOf(whole, path[0]) ?? [0, 0]));
  const spliced = old
    ? text.slice(0, old[0]) + section + text.slice(old[1])
    : `${text.replace(/[^\n]$/, "$&\n")}${section.replace(/^\s*#[\s\S]*/m, "")}`;
  const check = parse(spliced);
  return check.errors.length === 0 && isDeepStrictEqual(check.toJS(), document.toJS()) ? spliced : whole;
}

/** Keeps comments, and leaves the top-level sections that it does not change byte for byte. */
export function planYaml<Settings>(file: string, edits: (settings: Settings) => JsonEdit[]): Promise<Plan> {
  return planText(file, (saved) => {
    // Python takes it for a line's end and our parser does not, so we would add sections that hide the user's.
    if (saved.includes("\r")) throw new Error("a line ends in CR alone, not in LF or CRLF");
    const [error] = parse(saved).errors;
    if (error) throw new Error(`line ${error.linePos?.[0].line} is not valid YAML`);
    const read = (text: string): unknown => parse(text).toJS();
    const editsOf = (text: string): JsonEdit[] => edits((read(text) ?? {}) as Settings);
    const edited = editsOf(saved).reduce((text, edit) => {
      const change = anchor(read(text), edit);
      return change ? apply(text, change) : text;
    }, saved);
    const undone = editsOf(edited).find((edit) => anchor(read(edited), edit));
    if (undone) throw new Error(`${undone[0].join(".")} cannot be changed, as it is merged in or set twice`);
    return edited;
  });
}
