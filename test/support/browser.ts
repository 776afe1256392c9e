import { type Browser, chromium } from "playwright-core";
import { chromiumPath } from "./programs.ts";

export { chromiumPath };

/** Each test opens a new context and is soon over, so starting processes and optimizing code cost more than they give. */
const THRIFT = ["--in-process-gpu", "--enable-features=NetworkServiceInProcess2", "--js-flags=--no-opt --no-maglev"];

/** The system's Chromium, headless. The caller closes it. A benchmark wants it `untuned`, as users have it. */
export function launchBrowser({ untuned = false } = {}): Promise<Browser> {
  if (!chromiumPath)
    throw new Error("Chromium is not installed. Guard this suite with describe.skipIf(!chromiumPath).");
  return chromium.launch({
    executablePath: chromiumPath,
    args: ["--disable-gpu", "--disable-quic", ...(untuned ? [] : THRIFT)],
  });
}
