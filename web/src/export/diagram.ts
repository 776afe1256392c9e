import { drawDiagram } from "../shared/markdown/diagram.tsx";
import type { Block } from "./printable.ts";
import { visible } from "./spans.ts";

const SHARPNESS = 3;
/** Safari draws nothing on a larger canvas. */
const LONGEST_SIDE = 4096;

/** Paints a Mermaid diagram in the light theme. Rejects if it is broken. */
export async function paintDiagram(source: string): Promise<Block> {
  const { url, width, height } = await drawDiagram(source, false);
  const image = new Image();
  image.src = url;
  await image.decode();
  if (!width || !height) throw new Error("The diagram is empty.");

  const scale = Math.min(SHARPNESS, LONGEST_SIDE / Math.max(width, height));
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(width * scale);
  canvas.height = Math.ceil(height * scale);
  const context = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return { kind: "diagram", png: canvas.toDataURL(), source: visible(source), width, height };
}
