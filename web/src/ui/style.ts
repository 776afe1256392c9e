import { type ClassValue, clsx } from "clsx";
import type { CSSProperties } from "react";
import { twMerge } from "tailwind-merge";

export function cn(...classes: ClassValue[]): string {
  return twMerge(clsx(classes));
}

const HUES = 12;

export function hashOf(text: string): number {
  return [...text].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 65_521, 0);
}

/** One of twelve hues, always the same for a name, as the variable that the `tinted` class reads. */
export function hueOf(name: string): CSSProperties {
  return { "--hue": 20 + ((hashOf(name) % HUES) * 360) / HUES } as CSSProperties;
}
