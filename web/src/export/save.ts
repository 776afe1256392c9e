import { call } from "../api/client.ts";
import { type Exportable, withFrontMatter } from "./front-matter.ts";

export type Format = "md" | "pdf" | "docx";
export type Source = { documentUuid: string } | Exportable;

export async function save(source: Source, format: Format): Promise<void> {
  if (format !== "md") throw new Error("Only Markdown can be exported.");
  const exportable = "content" in source ? source : await call("getDocument", source);
  const href = URL.createObjectURL(new Blob([withFrontMatter(exportable)]));
  Object.assign(document.createElement("a"), { href, download: `${exportable.title}.md` }).click();
}
