import { Document, isMap, parseDocument } from "yaml";
import { ClientError } from "../client/errors.ts";

const LINE_END = /\r\n|\r(?!\n)|\n/;
const END = `(?:${LINE_END.source})`;
const FRONT_MATTER = new RegExp(
  `^(\uFEFF?)(?:(?:[ \t]*${END})*---[ \t]*${END}((?:[^\r\n]*${END})*?)---[ \t]*(?:${END}|$))?`,
);

interface Parts {
  bom: string;
  fields: Document;
  body: string;
}

function parseFields(yaml: string, file: string): Document {
  try {
    // Every value is text, so that a title such as 1.10 stays as it was typed.
    const fields: Document = parseDocument(yaml.split(LINE_END).join("\n"), { schema: "failsafe" });
    const [error] = fields.errors;
    if (error) throw error;
    return fields;
  } catch (error) {
    throw new ClientError(
      `The front matter of ${file} is not valid YAML. Put quotes around a value that holds a colon.\n${(error as Error).message.trimEnd()}`,
    );
  }
}

function split(text: string, file: string): Parts {
  const [head = "", bom = "", yaml] = FRONT_MATTER.exec(text) ?? [];
  const withoutFields = { bom, fields: new Document({}), body: text.slice(bom.length) };
  if (yaml === undefined) return withoutFields;
  const fields = parseFields(yaml, file);
  // Prose between two rules is not front matter.
  return fields.contents && !isMap(fields.contents) ? withoutFields : { bom, fields, body: text.slice(head.length) };
}

/** A field's key as the file spells it. */
function keyOf({ contents }: Document, name: string): string {
  const keys = isMap(contents) ? contents.items.map(({ key }) => String(key)) : [];
  return keys.find((key) => key.toLowerCase() === name.toLowerCase()) ?? name;
}

/** Some YAML parses and cannot be written back. A push would learn that only after it had made the document. */
function refuseUnlessWritable(text: string, file: string): void {
  try {
    split(withField(text, file, "documentUuid", "uuid"), file);
  } catch (error) {
    throw new ClientError(
      `The front matter of ${file} cannot take a documentUuid. Write each field as "name: value", with quotes around a value that starts with *, & or !.\n${(error as Error).message.trimEnd()}`,
    );
  }
}

export function readFrontMatter(text: string, file: string): { body: string; field(name: string): string | undefined } {
  const { fields, body } = split(text, file);
  refuseUnlessWritable(text, file);
  return {
    body,
    field(name) {
      const value = fields.get(keyOf(fields, name));
      return (typeof value === "string" && value.trim()) || undefined;
    },
  };
}

/** The library's own takes U+2028 for a line end, and so writes a comment that it cannot read. */
function commentString(comment: string): string {
  return comment.replace(/[^\n]+/g, (line) => `#${line.trimEnd()}`);
}

/** Sets one field. The other fields, their comments, the body, the line ends and a BOM are kept. */
export function withField(text: string, file: string, name: string, value: string): string {
  const { bom, fields, body } = split(text, file);
  fields.set(keyOf(fields, name), value);
  const head = `---\n${fields.toString({ lineWidth: 0, commentString })}---\n`;
  return bom + head.replaceAll("\n", LINE_END.exec(text)?.[0] ?? "\n") + body;
}
