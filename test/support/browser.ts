import { type Browser, chromium } from "playwright-core";
import { chromiumPath } from "./programs.ts";

export { chromiumPath };

/** The system's Chromium, headless. The caller closes it. */
export function launchBrowser(): Promise<Browser> {
  if (!chromiumPath)
    throw new Error("Chromium is not installed. Guard this suite with describe.skipIf(!chromiumPath).");
  return chromium.launch({ executablePath: chromiumPath, args: ["--disable-gpu", "--disable-quic"] });
}
