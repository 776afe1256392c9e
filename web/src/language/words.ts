import i18next, { type TFunction } from "i18next";
import { useTranslation } from "react-i18next";
import type { OnDemand } from "../i18n.ts";

/** The same keys as `Strings`, for a `zh.ts` that the type checker should hold to its `en.ts`. */
export type Translation<Strings> = {
  [Key in keyof Strings]: Strings[Key] extends string ? string : Translation<Strings[Key]>;
};

type Words<Folder extends keyof OnDemand> = TFunction<[Folder, "ui", "shared"]>;

/** Gives a folder the hook for its strings, which so arrive with the code that shows them and no sooner. */
export function wordsOf<Folder extends keyof OnDemand>(folder: Folder, strings: OnDemand[Folder]): () => Words<Folder> {
  i18next.addResourceBundle("en", folder, strings);
  return function useWords() {
    return useTranslation([folder, "ui", "shared"]).t as Words<Folder>;
  };
}
