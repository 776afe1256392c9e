import pdfmake from "pdfmake/build/pdfmake";
import type { Content, ContentText, CustomTableLayout } from "pdfmake/interfaces";
import { Fonts } from "./fonts.ts";
import {
  bullet,
  CELL_PADDING,
  COLORS,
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
import { typeset } from "./pdf-text.ts";
import {
  type Block,
  type BlockOf,
  bookmarkName,
  type Printable,
  plainText,
  type Span,
  TITLE_BOOKMARK,
  type Written,
} from "./printable.ts";

const GAP = 8;
const LIST_GAP = 2.5;
const HAIRLINE = 0.5;
const CODE_PADDING = 9;
const CODE_LINE_HEIGHT = 1.4;
const QUOTE_BAR = 2;
/** A table whose cells are all shorter keeps each row on one page. */
const SHORT_CELL = 300;

/** "css" keeps lines evenly spaced, whichever fonts they mix. */
const BASE_STYLE = {
  font: "regular",
  fontSize: SIZES.body,
  color: COLORS.text,
  lineHeight: 1.5,
  lineHeightMode: "css",
};

interface Place {
  width: number;
  listDepth: number;
}

function frame(sides: number, ends: number, lines: CustomTableLayout = {}): CustomTableLayout {
  return {
    hLineWidth: () => 0,
    vLineWidth: () => 0,
    hLineColor: COLORS.line,
    vLineColor: COLORS.line,
    paddingLeft: () => sides,
    paddingRight: () => sides,
    paddingTop: () => ends,
    paddingBottom: () => ends,
    ...lines,
  };
}

function rule(width: number): Content {
  return { canvas: [{ type: "line", x1: 0, y1: 0, x2: width, y2: 0, lineWidth: HAIRLINE, lineColor: COLORS.line }] };
}

/** The height that a block needs in order to start on a page. */
function roomToStart(block: Block | undefined, width: number): number {
  if (block?.kind === "diagram") return diagramSize(block, width).height + 2 * GAP;
  const codeLines = block?.kind === "code" && isShortCode(block) ? block.lines.length : 0;
  return 7 * GAP + codeLines * SIZES.code * CODE_LINE_HEIGHT;
}

function emboldened(spans: Span[]): Span[] {
  return spans.map((span) => ({ ...span, bold: true }));
}

async function inTurn<From, To>(items: From[], make: (item: From, index: number) => Promise<To>): Promise<To[]> {
  const made: To[] = [];
  for (const [index, item] of items.entries()) made.push(await make(item, index));
  return made;
}

class Layout {
  readonly fonts = new Fonts();
  /** The levels and ids of the bookmarks above the next heading. */
  #bookmarks: { level: number; id: string }[] = [];

  async text(spans: Span[], fontSize = SIZES.body, bookmark?: number): Promise<ContentText[]> {
    const parts = await typeset(spans, this.fonts, fontSize);
    if (bookmark !== undefined) Object.assign(parts[0] as ContentText, { id: bookmarkName(bookmark) });
    return parts;
  }

  blocks(blocks: Block[], place: Place): Promise<Content[]> {
    return inTurn(blocks, async (block, index) => {
      const isClose = place.listDepth > 0 && block.kind === "list";
      const gap = block.kind === "heading" ? 2 * GAP : isClose ? LIST_GAP : GAP;
      const content = await this.#block(block, place, blocks[index + 1]);
      return { stack: [content], marginTop: index > 0 ? gap : 0 };
    });
  }

  async #block(block: Block, place: Place, next?: Block): Promise<Content> {
    switch (block.kind) {
      case "paragraph":
        return this.text(block.spans, SIZES.body, block.bookmark);
      case "heading":
        return this.#heading(block, place, next);
      case "code":
        return this.#code(block, place);
      case "quote":
        return this.#quote(block, place);
      case "list":
        return this.#list(block, place);
      case "table":
        return this.#table(block, place);
      case "diagram":
        return { image: block.png, ...diagramSize(block, place.width), alignment: "center", margin: [0, 4] };
      case "rule":
        return { stack: [rule(place.width)], margin: [0, GAP] };
    }
  }

  /** It claims room below itself and gives it back, so that it never ends a page. */
  async #heading({ level, spans, bookmark }: BlockOf<"heading">, { width }: Place, next?: Block): Promise<Content> {
    const parts = await this.text(emboldened(spans), HEADING_SIZES[level - 1], bookmark);
    const id = bookmarkName(bookmark);
    const above = this.#bookmarks.filter((outer) => outer.level < level);
    this.#bookmarks = [...above, { level, id }];
    const outlineText = plainText(spans).slice(0, 200) || " ";
    Object.assign(parts[0] as ContentText, { outline: true, outlineText, outlineParentId: above.at(-1)?.id });

    const room = roomToStart(next, width);
    const claim: Content = { canvas: [{ type: "line", x1: 0, y1: room, x2: 0, y2: room, strokeOpacity: 0 }] };
    return {
      stack: [{ stack: [...parts, claim], unbreakable: plainText(spans).length < SHORT_CELL }],
      lineHeight: 1.3,
      marginBottom: -room - GAP / 4,
    };
  }

  async #code(block: BlockOf<"code">, { width }: Place): Promise<Content> {
    const stack = (await inTurn(block.lines, (line) => this.text(line, SIZES.code))).flat();
    return {
      table: {
        widths: [width - 2 * CODE_PADDING],
        body: [
          [
            {
              stack,
              preserveLeadingSpaces: true,
              lineHeight: CODE_LINE_HEIGHT,
              color: COLORS.text,
              fillColor: COLORS.shade,
            },
          ],
        ],
      },
      layout: frame(CODE_PADDING, 7),
      unbreakable: isShortCode(block),
    };
  }

  async #quote({ blocks }: BlockOf<"quote">, place: Place): Promise<Content> {
    const padding = INDENT * 0.6;
    const width = place.width - padding - QUOTE_BAR;
    return {
      table: {
        widths: [width],
        body: [[{ stack: await this.blocks(blocks, { ...place, width }), color: COLORS.muted }]],
      },
      layout: frame(padding, 1, { vLineWidth: (index) => (index ? 0 : QUOTE_BAR), paddingRight: () => 0 }),
    };
  }

  #list(list: BlockOf<"list">, { width, listDepth }: Place): Promise<Content> {
    const { start, items } = list;
    return inTurn(items, async ({ checked, blocks }, index): Promise<Content> => {
      const number = start === undefined ? [] : [{ text: `${start + index}.`, width: listIndent(list) }];
      const box = checked === undefined ? [] : [{ text: checkbox(checked), width: INDENT }];
      const marks = number.length + box.length > 0 ? [...number, ...box] : [{ text: bullet(listDepth), width: INDENT }];
      const inner = { width: marks.reduce((left, mark) => left - mark.width, width), listDepth: listDepth + 1 };
      return {
        columns: [
          ...(await inTurn(marks, async ({ text, width }) => ({ width, stack: await this.text([{ text }]) }))),
          { width: inner.width, stack: await this.blocks(blocks, inner) },
        ],
        marginTop: index > 0 ? LIST_GAP : 0,
      };
    });
  }

  async #table({ columns, fontSize, rows }: BlockOf<"table">, { width }: Place): Promise<Content> {
    const body = await inTurn(rows, (row, rowIndex) =>
      inTurn(row, async (cell, index) => ({
        stack: await this.text(cell, fontSize),
        alignment: columns[index]?.align,
        fillColor: rowIndex === 0 ? COLORS.shade : undefined,
      })),
    );
    const isShort = rows.every((row) => row.every((cell) => plainText(cell).length < SHORT_CELL));
    return {
      table: {
        widths: columns.map(({ share }) => Math.max(fontSize, share * width - 2 * CELL_PADDING - HAIRLINE)),
        headerRows: 1,
        keepWithHeaderRows: isShort && rows.length > 1 ? 1 : 0,
        dontBreakRows: isShort,
        body,
      },
      layout: frame(CELL_PADDING, 3.5, { hLineWidth: () => HAIRLINE, vLineWidth: () => HAIRLINE }),
      lineHeight: 1.35,
    };
  }
}

export async function writePdf({ title, subtitle, blocks }: Printable): Promise<Written> {
  const layout = new Layout();
  const content: Content = [
    { stack: await layout.text([{ text: title, bold: true }], SIZES.title, TITLE_BOOKMARK), lineHeight: 1.25 },
    { stack: await layout.text([{ text: subtitle, color: COLORS.muted }]), margin: [0, 4, 0, GAP] },
    { stack: [rule(TEXT_WIDTH)], marginBottom: 2 * GAP },
    ...(await layout.blocks(blocks, { width: TEXT_WIDTH, listDepth: 0 })),
  ];
  pdfmake.setFonts(layout.fonts.families());
  const pdf = pdfmake.createPdf({
    info: { title, creator: "Chorus" },
    pageSize: "A4",
    pageMargins: MARGIN,
    defaultStyle: BASE_STYLE,
    content,
    footer: (page, pages) => ({
      text: `${page} / ${pages}`,
      alignment: "center",
      fontSize: SIZES.small,
      color: COLORS.muted,
      marginTop: MARGIN / 3,
    }),
  });
  return { file: await pdf.getBlob(), missing: [...layout.fonts.missing] };
}
