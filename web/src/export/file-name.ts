/** File systems allow 255 bytes, of which a browser adds some while it downloads. */
const LONGEST = /^.{0,56}/u;
const FORBIDDEN = /[\s<>:"/\\|?*\p{Cc}\p{Cf}\p{Cs}]+/gu;
const WINDOWS_DEVICE = /^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$))/i;

export function fileName(title: string, extension: string): string {
  const cleaned = title.replace(FORBIDDEN, " ").replace(/^[ .~-]+/, "");
  const stem = (LONGEST.exec(cleaned)?.[0] ?? "").replace(/[ .]+$/, "").replace(WINDOWS_DEVICE, "_");
  return `${stem || "document"}.${extension}`;
}
