/** What the PDF and Word writers are given: plain data, already cleaned, that can be sent to a worker. */
export interface Printable {
  title: string;
  subtitle: string;
  blocks: Block[];
}

/** Bookmarks are numbered from the title. */
export const TITLE_BOOKMARK = 0;

/** Word hides a bookmark whose name starts with `_`. */
export function bookmarkName(bookmark: number): string {
  return `_place${bookmark}`;
}

export interface Written {
  file: Blob;
  /** The characters that the file could not show. */
  missing: string[];
}

export interface Marks {
  bold?: boolean;
  italic?: boolean;
  strike?: boolean;
  raised?: boolean;
  mono?: boolean;
  shaded?: boolean;
  color?: string;
  href?: string;
  /** The bookmark that it links to. */
  goTo?: number;
}

/** Its text holds no control character but line feeds and tabs. */
export interface Span extends Marks {
  text: string;
}

export interface Column {
  align: "left" | "center" | "right";
  /** Its part of the table's width. */
  share: number;
}

export interface Item {
  checked?: boolean;
  blocks: Block[];
}

export type Block =
  | { kind: "heading"; level: number; spans: Span[]; bookmark: number }
  | { kind: "paragraph"; spans: Span[]; bookmark?: number }
  | { kind: "code"; lines: Span[][] }
  | { kind: "quote"; blocks: Block[] }
  | { kind: "list"; start?: number; items: Item[] }
  | { kind: "table"; columns: Column[]; fontSize: number; rows: Span[][][] }
  | { kind: "diagram"; png: string; source: string; width: number; height: number }
  | { kind: "rule" };

export type BlockOf<Kind extends Block["kind"]> = Extract<Block, { kind: Kind }>;

export function plainText(spans: Span[]): string {
  return spans.map(({ text }) => text).join("");
}
