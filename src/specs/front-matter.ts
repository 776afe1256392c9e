import { type Document, isMap, isScalar, type Pair, type ParsedNode, parseDocument } from "yaml";
import { ClientError } from "../client/errors.ts";
import { editText, type Format } from "../editing/edits.ts";
import { insertion, lineEnd, skip, spliced } from "../editing/splices.ts";
import { yaml } from "../editing/yaml.ts";

const END = /(?:\r\n|\r(?!\n)|\n)/.source;
const FRONT_MATTER = new RegExp(
  `^(\uFEFF?)(?:((?:[ \t]*${END})*---[ \t]*${END}(?:[^\r\n]*${END})*?)(---[ \t]*(?:${END}|$)))?`,
);

/** In a title, a # starts a comment only where it stands alone. YAML would also take "#42" for one. */
const COMMENT = /(?<=\s)#(?!\S)[^\r\n]*/g;

type Field = Pair<ParsedNode, ParsedNode | null>;

/** The four texts, in this order, are the whole file. */
interface Parts {
  bom: string;
  /** From the opening rule to the closing one, without that. It is empty if there is no front matter. */
  head: string;
  rule: string;
  body: string;
  fields: Field[];
  /** The fields are written between braces. */
  isFlow?: boolean;
}

interface Title {
  title?: string;
  /** A comment beside a title without quotes, which may have been meant as a part of it. */
  leftOut?: string;
}

/** The parser knows no CR alone. Every character keeps its place, so a splice fits the text as it was saved. */
function withoutLoneCr(text: string): string {
  return text.replace(/\r(?!\n)/g, "\n");
}

const yamlWithAnyLineEnd: Format = (text) => yaml(withoutLoneCr(text));

function parseHead(head: string, file: string): Document.Parsed {
  try {
    // Every value is text, so that a title such as 1.10 stays as it was typed.
    const document = parseDocument(withoutLoneCr(head), { schema: "failsafe" });
    const [error] = document.errors;
    if (error) throw error;
    return document;
  } catch (error) {
    throw new ClientError(
      `The front matter of ${file} is not valid YAML. Put quotes around a value that holds a colon or starts with a symbol.\n${(error as Error).message.trimEnd()}`,
    );
  }
}

function split(text: string, file: string): Parts {
  const [all = "", bom = "", head = "", rule = ""] = FRONT_MATTER.exec(text) ?? [];
  const { contents } = parseHead(head, file);
  const parts = { bom, head, rule, body: text.slice(all.length), fields: [] };
  if (isMap(contents)) return { ...parts, fields: contents.items as Field[], isFlow: contents.flow };
  // Prose between two rules is not front matter.
  const isProse = contents && contents.range[1] > contents.range[0];
  return isProse ? { ...parts, head: "", rule: "", body: text.slice(bom.length) } : parts;
}

/** In any letter case. */
function fieldOf({ fields }: Parts, name: string, file: string): Field | undefined {
  const [field, other] = fields.filter(({ key }) => String(key).toLowerCase() === name.toLowerCase());
  if (other) throw new ClientError(`The front matter of ${file} sets ${name} twice. Keep one of them.`);
  return field;
}

function textOf(field: Field | undefined): string | undefined {
  return (isScalar(field?.value) && String(field.value.value ?? "").trim()) || undefined;
}

/** As it was typed. What YAML would read as anything but that text is refused. */
function titleOf(parts: Parts, file: string): Title {
  const { head, isFlow } = parts;
  const field = fieldOf(parts, "title", file);
  if (!field?.value) return {};
  const { key, value } = field;
  const typed = head.slice(skip(head, key.range[1], /\s*:/y), lineEnd(head, value.range[1]));
  const refusal = (cause: string): ClientError =>
    new ClientError(`The title in ${file} ${cause}. Write it between single quotes.\ntitle:${typed}`);

  if (!isScalar(value) || value.anchor || value.tag) throw refusal("starts with a symbol that has a meaning in YAML");
  const escapes = value.type === "QUOTE_DOUBLE" ? head.slice(value.range[0], value.range[1]).match(/\\./g) : null;
  if (escapes?.some((pair) => /[0abefnrtvLNP_]/.test(pair)))
    throw refusal("holds a backslash, which between double quotes stands for another character");
  if (value.type !== "PLAIN" || isFlow) return { title: textOf(field) };
  const lines = typed.replace(COMMENT, "").split(/[\r\n]/);
  const words = lines.map((line) => line.trim()).filter(Boolean);
  return { title: words.join(" ") || undefined, leftOut: typed.match(COMMENT)?.join(" ").trimEnd() };
}

export function readFrontMatter(text: string, file: string): Title & { body: string; documentUuid?: string } {
  const parts = split(text, file);
  const title = titleOf(parts, file);
  // Some YAML parses and cannot be added to. A push would learn that only after it had made the document.
  split(withDocumentUuid(text, file, "uuid"), file);
  return { ...title, body: parts.body, documentUuid: textOf(fieldOf(parts, "documentUuid", file)) };
}

/** Every other byte stays as it is. */
export function withDocumentUuid(text: string, file: string, uuid: string): string {
  const parts = split(text, file);
  const { bom, head, rule, body } = parts;
  if (!head) return bom + spliced(body, [insertion(0, `---\ndocumentUuid: ${uuid}\n---\n`)]);
  const key = String(fieldOf(parts, "documentUuid", file)?.key ?? "documentUuid");
  try {
    return bom + editText(head, yamlWithAnyLineEnd, () => [[[key], uuid]]) + rule + body;
  } catch (error) {
    throw new ClientError(
      `The front matter of ${file} cannot take a documentUuid: ${(error as Error).message}. Write each field as "name: value", with quotes around a value that starts with a symbol.`,
    );
  }
}
