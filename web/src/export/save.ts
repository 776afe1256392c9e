import { t } from "i18next";
import { call } from "../api/client.ts";
import { toast } from "../ui/toast.tsx";
import { download } from "./download.ts";
import { fileName } from "./file-name.ts";
import { type Exportable, withFrontMatter } from "./front-matter.ts";
import PdfWorker from "./pdf.worker.ts?worker";
import WordWorker from "./word.worker.ts?worker";
import { ask } from "./worker.ts";

export type Format = "md" | "pdf" | "docx";
export type Source = { documentUuid: string } | Exportable;

const MOST_LISTED = 20;

function reportGaps(name: string, brokenDiagrams: number, missing: string[]): void {
  const characters = missing.slice(0, MOST_LISTED).join(" ") + (missing.length > MOST_LISTED ? " …" : "");
  const gaps = [
    brokenDiagrams > 0 && t("brokenDiagrams", { ns: "export", count: brokenDiagrams }),
    missing.length > 0 && t("missingCharacters", { ns: "export", count: missing.length, characters }),
  ].filter(Boolean);
  if (gaps.length === 0) return;
  toast.warning(t("incomplete", { ns: "export", name }), {
    description: gaps.join(" "),
    duration: Number.POSITIVE_INFINITY,
    closeButton: true,
  });
}

/** Downloads the file, and tells the person what it could not hold. */
export async function save(source: Source, format: Format): Promise<void> {
  const exportable = "content" in source ? source : await call("getDocument", source);
  const name = fileName(exportable.title, format);
  if (format === "md") return download(new Blob([withFrontMatter(exportable)], { type: "text/markdown" }), name);

  const progress = `export ${performance.now()}`;
  toast.loading(t("working", { ns: "export", name }), { id: progress });
  try {
    const { prepare } = await import("./prepare.ts");
    const { printable, brokenDiagrams } = await prepare(exportable);
    const { file, missing } = await ask(format === "pdf" ? new PdfWorker() : new WordWorker(), printable);
    download(file, name);
    reportGaps(name, brokenDiagrams, missing);
  } finally {
    toast.dismiss(progress);
  }
}
