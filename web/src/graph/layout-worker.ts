import { layOut, type Structure } from "./layout.ts";

self.addEventListener("message", ({ data }: MessageEvent<Structure>) => self.postMessage(layOut(data)));
