import {
  BookmarkEnd,
  BookmarkStart,
  Document,
  ExternalHyperlink,
  Footer,
  ImageRun,
  type INumberingOptions,
  InternalHyperlink,
  type IParagraphOptions,
  Packer,
  PageNumber,
  Paragraph,
  type ParagraphChild,
  Tab,
  Table,
  TableCell,
  TableRow,
  TextRun,
} from "docx";
import {
  bullet,
  CELL_PADDING,
  checkbox,
  diagramSize,
  HEADING_SIZES,
  INDENT,
  isShortCode,
  listIndent,
  MARGIN,
  SIZES,
  TEXT_WIDTH,
} from "./look.ts";
import {
  type Block,
  type BlockOf,
  bookmarkName,
  type Printable,
  type Span,
  TITLE_BOOKMARK,
  type Written,
} from "./printable.ts";
import { CODE_PADDING, GAP, HAIRLINE, halfPoints, MONO, SHADE, STYLES, twips } from "./word-styles.ts";

const PIXELS_PER_POINT = 4 / 3;
const LIST_GAP = 3;
// docx copies the whole file once for each list that counts by itself. Past so many, short lists share fixed marks.
const MOST_COUNTING_LISTS = 200;
const SHORT_LIST = 20;

type Part = Paragraph | Table;

interface Place {
  indent: number;
  listDepth: number;
  isQuoted?: boolean;
}

/** `fontSize` is that of the paragraph's style. */
function runs(spans: Span[], fontSize = SIZES.body): ParagraphChild[] {
  return spans.flatMap(({ text, bold, italic, strike, raised, shaded, color, href, goTo }): ParagraphChild[] => {
    const children = text.split("\n").map(
      (line, index) =>
        new TextRun({
          children: line.split(/(\t)/).map((piece) => (piece === "\t" ? new Tab() : piece)),
          break: index > 0 ? 1 : undefined,
          style: href || (goTo !== undefined && !raised) ? "Hyperlink" : undefined,
          italics: italic,
          superScript: raised,
          ...(shaded && { font: MONO, shading: SHADE, size: halfPoints(fontSize * 0.85) }),
          bold,
          strike,
          color,
        }),
    );
    if (goTo !== undefined) return [new InternalHyperlink({ anchor: bookmarkName(goTo), children })];
    return href ? [new ExternalHyperlink({ link: href, children })] : children;
  });
}

/** The library's own `Bookmark` gives all of them the same id. */
function bookmarked(bookmark: number | undefined, children: ParagraphChild[]): ParagraphChild[] {
  if (bookmark === undefined) return children;
  return [new BookmarkStart(bookmarkName(bookmark), bookmark), ...children, new BookmarkEnd(bookmark)];
}

function placed({ indent, isQuoted }: Place): IParagraphOptions {
  return { style: isQuoted ? "Quote" : "Normal", indent: indent ? { left: twips(indent) } : undefined };
}

/** Word joins neighbouring tables, and neighbouring blocks of code, unless a paragraph stands between them. */
function gap(): Paragraph {
  return new Paragraph({ style: "Gap" });
}

function code(block: BlockOf<"code">, place: Place): Part[] {
  const indent = { left: twips(place.indent + CODE_PADDING), right: twips(CODE_PADDING) };
  const keepNext = isShortCode(block);
  return [
    ...block.lines.map((line) => new Paragraph({ style: "Code", indent, keepNext, children: runs(line) })),
    gap(),
  ];
}

function table({ columns, fontSize, rows }: BlockOf<"table">, { indent }: Place): Part[] {
  const width = TEXT_WIDTH - indent;
  const columnWidths = columns.map(({ share }) => twips(share * width));
  const cell = (spans: Span[], index: number, isHeader: boolean): TableCell =>
    new TableCell({
      width: { type: "dxa", size: columnWidths[index] as number },
      shading: isHeader ? SHADE : undefined,
      children: [
        new Paragraph({
          style: fontSize === SIZES.table ? "TableText" : "WideTableText",
          alignment: columns[index]?.align,
          keepNext: isHeader,
          children: runs(spans, fontSize),
        }),
      ],
    });
  const sides = ["top", "bottom", "left", "right", "insideHorizontal", "insideVertical"];
  const made = new Table({
    layout: "fixed",
    width: { type: "dxa", size: twips(width) },
    indent: { type: "dxa", size: twips(indent) },
    columnWidths,
    borders: Object.fromEntries(sides.map((side) => [side, HAIRLINE])),
    margins: { left: twips(CELL_PADDING), right: twips(CELL_PADDING), top: twips(3), bottom: twips(3) },
    rows: rows.map((row, rowIndex) => {
      const isHeader = rowIndex === 0;
      return new TableRow({
        tableHeader: isHeader || undefined,
        children: row.map((spans, index) => cell(spans, index, isHeader)),
      });
    }),
  });
  return [made, gap()];
}

function diagram(block: BlockOf<"diagram">, place: Place): Paragraph {
  const { width, height } = diagramSize(block, TEXT_WIDTH - place.indent);
  const image = new ImageRun({
    type: "png",
    data: block.png,
    transformation: { width: width * PIXELS_PER_POINT, height: height * PIXELS_PER_POINT },
    altText: { name: "Mermaid", description: block.source },
  });
  return new Paragraph({ ...placed(place), alignment: "center", children: [image] });
}

class Layout {
  readonly numberings = new Map<string, INumberingOptions["config"][number]>();
  /** docx replaces `{reference-instance}` throughout the file, so a reference must not be one that an author could write. */
  readonly #salt = String(Math.random()).slice(2);
  #countingLists = 0;

  blocks(blocks: Block[], place: Place): Part[] {
    return blocks.flatMap((block) => this.#block(block, place));
  }

  #block(block: Block, place: Place): Part | Part[] {
    switch (block.kind) {
      case "paragraph":
        return new Paragraph({ ...placed(place), children: bookmarked(block.bookmark, runs(block.spans)) });
      case "heading":
        return new Paragraph({
          ...placed(place),
          style: `Heading${block.level}`,
          children: bookmarked(block.bookmark, runs(block.spans, HEADING_SIZES[block.level - 1])),
        });
      case "code":
        return code(block, place);
      case "quote":
        return this.blocks(block.blocks, { ...place, indent: place.indent + INDENT * 0.6, isQuoted: true });
      case "list":
        return this.#list(block, place);
      case "table":
        return table(block, place);
      case "diagram":
        return diagram(block, place);
      case "rule":
        return new Paragraph({
          ...placed(place),
          style: "Gap",
          border: { bottom: HAIRLINE },
          spacing: { after: twips(2 * GAP) },
        });
    }
  }

  /**
   * Names a numbering whose mark is `text`, in which `%n` stands for the number. Word counts on through all lists
   * that share a numbering, so each that has a `start` gets its own.
   */
  #numbering(text: string, start: number | undefined, hanging: number, place: Place): string {
    const key = JSON.stringify([text, start === undefined || this.#countingLists, hanging, place.indent]);
    const numbering = this.numberings.get(key) ?? {
      reference: `${this.#salt}-${this.numberings.size}`,
      levels: Array.from({ length: 9 }, (_, level) => ({
        level,
        start,
        format: start === undefined ? ("bullet" as const) : ("decimal" as const),
        text: text.replace("%n", `%${level + 1}`),
        style: {
          run: text.endsWith(".") ? {} : { font: "Segoe UI Symbol" },
          paragraph: { indent: { left: twips(place.indent), hanging: twips(hanging) } },
        },
      })),
    };
    this.numberings.set(key, numbering);
    return numbering.reference;
  }

  #list(list: BlockOf<"list">, outer: Place): Part[] {
    const { start, items } = list;
    const isNumbered = start !== undefined;
    const hanging = listIndent(list);
    const level = outer.listDepth;
    const place = { ...outer, indent: outer.indent + hanging, listDepth: level + 1 };
    const isCounting = isNumbered && (this.#countingLists < MOST_COUNTING_LISTS || start + items.length > SHORT_LIST);
    if (isCounting) this.#countingLists++;
    const counting = isCounting ? this.#numbering("%n.", start, hanging, place) : undefined;

    return items.flatMap(({ checked, blocks }, index) => {
      const box = checked === undefined ? undefined : checkbox(checked);
      const mark = isNumbered ? `${start + index}.` : (box ?? bullet(level));
      const reference = counting ?? this.#numbering(mark, undefined, hanging, place);
      const opening = blocks[0]?.kind === "paragraph" ? blocks[0] : undefined;
      const rest = opening ? blocks.slice(1) : blocks;
      const isLast = level === 0 && index === items.length - 1 && rest.length === 0;
      const first = new Paragraph({
        style: place.isQuoted ? "Quote" : "ListParagraph",
        numbering: { reference, level, custom: true },
        spacing: { after: twips(isLast ? GAP : LIST_GAP) },
        children: bookmarked(
          opening?.bookmark,
          runs([...(isNumbered && box ? [{ text: `${box} ` }] : []), ...(opening?.spans ?? [])]),
        ),
      });
      return [first, ...this.blocks(rest, place)];
    });
  }
}

export async function writeWord({ title, subtitle, blocks }: Printable): Promise<Written> {
  const layout = new Layout();
  const children = [
    new Paragraph({ heading: "Title", children: bookmarked(TITLE_BOOKMARK, [new TextRun(title)]) }),
    new Paragraph({ style: "Subtitle", text: subtitle }),
    ...layout.blocks(blocks, { indent: 0, listDepth: 0 }),
  ];
  const pageNumber = new TextRun({
    children: [PageNumber.CURRENT, " / ", PageNumber.TOTAL_PAGES],
  });
  const margin = twips(MARGIN);
  const word = new Document({
    title,
    creator: "Chorus",
    lastModifiedBy: "Chorus",
    styles: STYLES,
    numbering: { config: [...layout.numberings.values()] },
    sections: [
      {
        properties: {
          page: { margin: { top: margin, right: margin, bottom: margin, left: margin, footer: twips(MARGIN / 2.5) } },
        },
        footers: {
          default: new Footer({ children: [new Paragraph({ style: "Footer", children: [pageNumber] })] }),
        },
        children,
      },
    ],
  });
  return { file: await Packer.toBlob(word), missing: [] };
}
