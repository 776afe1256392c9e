import { parsePrefix } from "./keys.ts";

const FALLBACK = "PROJ";
const ARTICLES = ["THE", "A", "AN"];
/** Text such as UTF-8 would become a link to a task, and GitHub reads GH-1 as its own issue. */
const MISLEADING = ["UTF", "SHA", "ISO", "RFC", "CVE", "GH"];
const LONGEST_WHOLE_WORD = 6;
const SHORTENED_LENGTH = 4;

/** For each initial of pinyin, a character that sorts at its start. */
const PINYIN_STARTS = Object.entries({
  ...{ A: "吖", B: "八", C: "嚓", D: "咑", E: "妸", F: "发", G: "旮", H: "哈", J: "丌", K: "咔", L: "垃", M: "呣" },
  ...{ N: "拏", O: "喔", P: "妑", Q: "七", R: "呥", S: "仨", T: "他", W: "穵", X: "夕", Y: "丫", Z: "帀" },
});

function latinWords(name: string): string[] {
  const plain = name.normalize("NFKD").replace(/\p{M}|['’]/gu, "");
  const words: string[] = plain.toUpperCase().match(/[A-Z][A-Z0-9]*/g) ?? [];
  return words.filter((word) => !ARTICLES.includes(word));
}

/** 商城 gives SC. A name with kana is Japanese, and is not read that way. */
function pinyinInitials(name: string): string {
  if (/[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(name)) return "";
  const { compare } = new Intl.Collator("zh-u-co-pinyin");
  const characters = name.match(/\p{sc=Han}/gu) ?? [];
  return characters.map((one) => PINYIN_STARTS.findLast(([, start]) => compare(start, one) <= 0)?.[0] ?? "").join("");
}

/** The prefix that a project gets unless one is chosen: its name's first word, else its initials, else with a number. */
export function defaultPrefix(name: string, taken: ReadonlySet<string> = new Set()): string {
  const words = latinWords(name);
  const [first = ""] = words;
  const candidates = [
    first.length > LONGEST_WHOLE_WORD ? first.slice(0, SHORTENED_LENGTH) : first,
    ...[words.map((word) => word[0]).join(""), pinyinInitials(name)].map((all) => all.slice(0, SHORTENED_LENGTH)),
  ].filter((candidate) => parsePrefix(candidate) && !MISLEADING.includes(candidate));
  const [stem = FALLBACK] = candidates;
  const free = [stem, ...candidates].find((candidate) => !taken.has(candidate));
  if (free) return free;
  let number = 2;
  while (taken.has(`${stem}${number}`)) number++;
  return `${stem}${number}`;
}
