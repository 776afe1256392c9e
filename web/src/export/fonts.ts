import regular from "@expo-google-fonts/inter/400Regular/Inter_400Regular.ttf?url";
import italic from "@expo-google-fonts/inter/400Regular_Italic/Inter_400Regular_Italic.ttf?url";
import bold from "@expo-google-fonts/inter/600SemiBold/Inter_600SemiBold.ttf?url";
import boldItalic from "@expo-google-fonts/inter/600SemiBold_Italic/Inter_600SemiBold_Italic.ttf?url";
import emoji from "@expo-google-fonts/noto-emoji/400Regular/NotoEmoji_400Regular.ttf?url";
import korean from "@fontsource/noto-sans-kr/files/noto-sans-kr-korean-400-normal.woff?url";
import chinese from "@fontsource/noto-sans-sc/files/noto-sans-sc-chinese-simplified-400-normal.woff?url";
import chineseBold from "@fontsource/noto-sans-sc/files/noto-sans-sc-chinese-simplified-700-normal.woff?url";
import symbols from "dejavu-fonts-ttf/ttf/DejaVuSans.ttf?url";
import mono from "dejavu-fonts-ttf/ttf/DejaVuSansMono.ttf?url";
import { create, type Font } from "fontkit";
import type { Span } from "./printable.ts";
// Puts the fonts' licences beside them in the build.
import "./font-licences.txt?url";

const FILES = { regular, italic, bold, boldItalic, mono, chinese, chineseBold, korean, symbols, emoji };

type Face = keyof typeof FILES;

interface Run {
  text: string;
  face: Face;
}

const ASCII = /^[\n -~]*$/;
const EMOJI = /\p{Emoji_Presentation}|\ufe0f/u;
const HANGUL = /\p{sc=Hangul}/u;
const CJK = /[\u2e80-\u9fff\uf900-\ufaff\ufe10-\ufe6f\uff00-\uffef]/;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
/** The PDF library would set these words in the wrong order, which is worse than reporting them. */
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

const graphemes = new Intl.Segmenter();

function ownFace(span: Span): Face {
  if (span.mono) return "mono";
  if (span.bold) return span.italic ? "boldItalic" : "bold";
  return span.italic ? "italic" : "regular";
}

function candidates(grapheme: string, own: Face): Face[] {
  if (RIGHT_TO_LEFT.test(grapheme)) return [];
  if (EMOJI.test(grapheme)) return ["emoji", own, "symbols"];
  if (HANGUL.test(grapheme)) return ["korean"];
  const ideographs = own.startsWith("bold") ? "chineseBold" : "chinese";
  return CJK.test(grapheme) ? [ideographs, "symbols"] : [own, "symbols", "regular", "emoji", ideographs];
}

async function fetchFont(face: Face): Promise<Font> {
  const response = await fetch(FILES[face]);
  if (!response.ok) throw new Error(`${FILES[face]} answered ${response.status}.`);
  return create(new Uint8Array(await response.arrayBuffer())) as Font;
}

/** Finds a font for each character. A font is fetched when a character first calls for it. */
export class Fonts {
  readonly missing = new Set<string>();
  readonly #fetched = new Map<Face, Promise<Font>>();
  readonly #used = new Set<Face>(["regular"]);
  readonly #choices = new Map<string, Run>();

  async runs(span: Span): Promise<Run[]> {
    const own = ownFace(span);
    if (ASCII.test(span.text)) {
      this.#used.add(own);
      return [{ text: span.text, face: own }];
    }
    const runs: Run[] = [];
    for (const { segment } of graphemes.segment(span.text.normalize())) {
      const key = `${own} ${segment}`;
      const run = this.#choices.get(key) ?? (await this.#choose(segment, own));
      this.#choices.set(key, run);
      this.#used.add(run.face);
      const last = runs.at(-1);
      if (last?.face === run.face) last.text += run.text;
      else runs.push({ ...run });
    }
    return runs;
  }

  /** The faces that `runs` has named, each as a family of its own. */
  families(): Record<string, { normal: string }> {
    return Object.fromEntries(
      [...this.#used].map((face) => [face, { normal: new URL(FILES[face], location.href).href }]),
    );
  }

  async #choose(grapheme: string, own: Face): Promise<Run> {
    const inked = grapheme.replace(INVISIBLE, "");
    if (ASCII.test(inked)) return { text: inked, face: own };
    for (const face of candidates(grapheme, own)) {
      const fetched = this.#fetched.get(face) ?? fetchFont(face);
      this.#fetched.set(face, fetched);
      const font = await fetched;
      if ([...inked].every((character) => font.hasGlyphForCodePoint(character.codePointAt(0) as number))) {
        // Joiners and tags select an emoji's ligature.
        return { text: face === "emoji" ? grapheme.replaceAll("\ufe0f", "") : inked, face };
      }
    }
    this.missing.add(grapheme);
    return { text: "\ufffd", face: "symbols" };
  }
}
