import i18next from "i18next";

export const LANGUAGES = ["en", "zh"] as const;
export type Language = (typeof LANGUAGES)[number];

/** `tag` tells the browser which glyphs and voices to use. A language is always named in itself. */
export const LANGUAGE_FACTS = { en: { tag: "en", name: "English" }, zh: { tag: "zh-CN", name: "简体中文" } };

const COOKIE = "chorus-locale";
const YEAR_SECONDS = 365 * 24 * 60 * 60;

/** The cookie's language, or else the first of the browser's that we have. */
export function preferredLanguage(): Language {
  const chosen = new RegExp(`(?:^|; )${COOKIE}=([^;]*)`).exec(document.cookie)?.[1] ?? "";
  const wishes = [chosen, ...navigator.languages].map((tag) => tag.toLowerCase().split("-")[0]);
  return wishes.flatMap((wish) => LANGUAGES.filter((language) => language === wish))[0] ?? "en";
}

export async function showLanguage(language: Language): Promise<void> {
  if (language === "zh") {
    const { chinese } = await import("./chinese.ts");
    for (const [namespace, strings] of Object.entries(chinese)) i18next.addResourceBundle("zh", namespace, strings);
  }
  document.documentElement.lang = LANGUAGE_FACTS[language].tag;
  await i18next.changeLanguage(language);
}

export function chooseLanguage(language: Language): Promise<void> {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS, which a server on a LAN may lack.
  document.cookie = `${COOKIE}=${language}; Path=/; Max-Age=${YEAR_SECONDS}; SameSite=Lax`;
  return showLanguage(language);
}
