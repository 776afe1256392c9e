import type { IBorderOptions, IStylesOptions } from "docx";
import { COLORS, HEADING_SIZES, SIZES } from "./look.ts";

/** Word measures lengths in twentieths of a point, and type in half points. */
export function twips(points: number): number {
  return Math.round(points * 20);
}

export function halfPoints(points: number): number {
  // Calibri and Consolas run smaller than the PDF's fonts.
  return Math.round(points * 2.15);
}

const EAST_ASIAN = "Microsoft YaHei";
const SANS = { ascii: "Calibri", hAnsi: "Calibri", eastAsia: EAST_ASIAN };
export const MONO = { ascii: "Consolas", hAnsi: "Consolas", eastAsia: EAST_ASIAN };
export const SHADE = { type: "clear", fill: COLORS.shade } as const;
export const HAIRLINE: IBorderOptions = { style: "single", size: 4, color: COLORS.line };
export const GAP = 8;
export const CODE_PADDING = 6;

const PADDING: IBorderOptions = { style: "single", size: 4, color: COLORS.shade, space: CODE_PADDING };

const headings = HEADING_SIZES.map((size, index) => [
  `heading${index + 1}`,
  {
    run: { size: halfPoints(size), bold: true, color: COLORS.text },
    paragraph: {
      keepNext: true,
      keepLines: true,
      outlineLevel: index,
      spacing: { before: twips(16), after: twips(5) },
    },
  },
]);

export const STYLES: IStylesOptions = {
  default: {
    document: {
      run: { font: SANS, size: halfPoints(SIZES.body), color: COLORS.text, language: { eastAsia: "zh-CN" } },
      paragraph: { spacing: { after: twips(GAP), line: 264, lineRule: "auto" } },
    },
    title: { run: { size: halfPoints(SIZES.title), bold: true }, paragraph: { spacing: { after: twips(2) } } },
    hyperlink: { run: { color: COLORS.accent, underline: {} } },
    ...Object.fromEntries(headings),
  },
  paragraphStyles: [
    { id: "Normal", name: "Normal", quickFormat: true },
    {
      id: "Subtitle",
      name: "Subtitle",
      basedOn: "Normal",
      run: { color: COLORS.muted },
      paragraph: { border: { bottom: { ...HAIRLINE, space: GAP } }, spacing: { after: twips(2 * GAP) } },
    },
    {
      id: "Quote",
      name: "Quote",
      basedOn: "Normal",
      run: { color: COLORS.muted },
      paragraph: { border: { left: { ...HAIRLINE, size: 16, space: GAP } } },
    },
    {
      id: "Code",
      name: "Code",
      basedOn: "Normal",
      run: { font: MONO, size: halfPoints(SIZES.code), noProof: true },
      paragraph: {
        shading: SHADE,
        border: { top: PADDING, left: PADDING, bottom: PADDING, right: PADDING },
        spacing: { after: 0, line: 250, lineRule: "auto" },
      },
    },
    {
      id: "TableText",
      name: "Table Text",
      basedOn: "Normal",
      run: { size: halfPoints(SIZES.table) },
      paragraph: { spacing: { after: 0, line: 240 } },
    },
    { id: "WideTableText", name: "Wide Table Text", basedOn: "TableText", run: { size: halfPoints(SIZES.wideTable) } },
    {
      id: "Footer",
      name: "footer",
      basedOn: "Normal",
      run: { size: halfPoints(SIZES.small), color: COLORS.muted },
      paragraph: { alignment: "center" },
    },
    {
      id: "Gap",
      name: "Gap",
      basedOn: "Normal",
      paragraph: { spacing: { after: 0, line: twips(GAP), lineRule: "exact" } },
    },
  ],
};
