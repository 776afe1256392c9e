import { type ComponentProps, memo, type ReactNode } from "react";
import { PALETTE } from "./palette.ts";

/** Screen pixels to one of the art's. A whole number keeps the edges sharp. */
export const SCALE = 3;

export interface Sprite {
  width: number;
  height: number;
  /** One SVG path for each letter. */
  paths: [letter: string, path: string][];
}

export function rowsOf(grid: string): string[] {
  return grid.trim().split(/\s+/);
}

/** Each letter of the grid is a pixel in its colour from the palette, and a dot is clear. */
export function sprite(grid: string): Sprite {
  const rows = rowsOf(grid);
  const paths = new Map<string, string>();
  for (const [y, row] of rows.entries()) {
    for (const { 0: run, 1: letter = "", index: x } of row.matchAll(/([^.])\1*/g))
      paths.set(letter, `${paths.get(letter) ?? ""}M${x} ${y}h${run.length}v1H${x}z`);
  }
  return { width: Math.max(...rows.map((row) => row.length)), height: rows.length, paths: [...paths] };
}

interface DrawProps {
  art: Sprite;
  x?: number;
  y?: number;
  mirrored?: boolean;
}

export const Draw = memo(function Draw({ art, x = 0, y = 0, mirrored }: DrawProps): ReactNode {
  return (
    <g transform={mirrored ? `translate(${x + art.width} ${y}) scale(-1 1)` : `translate(${x} ${y})`}>
      {art.paths.map(([letter, path]) => (
        <path key={letter} d={path} style={{ fill: PALETTE[letter] }} />
      ))}
    </g>
  );
});

interface PictureProps extends ComponentProps<"svg"> {
  size: Pick<Sprite, "width" | "height">;
}

/** Decorative: what a picture shows is also said in words beside it. */
export function Picture({ size: { width, height }, ...props }: PictureProps): ReactNode {
  return (
    <svg
      aria-hidden="true"
      width={width * SCALE}
      height={height * SCALE}
      viewBox={`0 0 ${width} ${height}`}
      shapeRendering="crispEdges"
      {...props}
    />
  );
}
