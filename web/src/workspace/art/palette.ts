function lit(day: string, night: string): string {
  return `light-dark(${day}, ${night})`;
}

/** In the hue of the agent's name, like its avatar. */
function own(lightness: number, chroma: number): string {
  return `oklch(${lightness} ${chroma} var(--hue))`;
}

const SKY = lit("#a9dcf7", "#1b2150");
const HORIZON = lit("#d3eefb", "#2d2f6b");
const TOWERS = lit("#8fb4d6", "#121534");

/** The colour of each letter in a sprite. The light theme is the room by day, and the dark one by night. */
export const PALETTE: Record<string, string> = {
  // Outline, white, light and dark metal, a shadow, and the light of a lamp.
  k: lit("#37324d", "#12101d"),
  w: lit("#ffffff", "#d9daea"),
  m: lit("#d3d6e4", "#9b9fba"),
  n: lit("#9499b3", "#5f6385"),
  z: lit("#5a34141f", "#0000003d"),
  l: lit("transparent", "#ffdf8a33"),
  // A robot's shell, its highlight and shade, and its eyes.
  R: own(0.75, 0.12),
  L: own(0.87, 0.08),
  D: own(0.6, 0.12),
  e: own(0.95, 0.07),
  // Glass, and what shines on it.
  s: "#222442",
  g: "#6fdc9a",
  b: "#6fb5ff",
  y: "#ffd35e",
  p: "#ff8aa8",
  // Wood from light to dark, upholstery, leaves and clay.
  t: lit("#f3d2a4", "#a07a5c"),
  u: lit("#d9a571", "#7d5a45"),
  x: lit("#a87349", "#573d33"),
  c: lit("#7772b8", "#4a4785"),
  C: lit("#5b5799", "#383569"),
  G: lit("#6cc070", "#478f62"),
  H: lit("#3f9460", "#2c6650"),
  o: lit("#e58a55", "#b56a48"),
  // The rug and its pattern.
  V: lit("#d9776b", "#7a3f52"),
  v: lit("#f6d9b0", "#b58a72"),
  // Through the window. Clouds and sun vanish into the night sky, and stars and lit rooms into the day.
  S: SKY,
  A: HORIZON,
  T: TOWERS,
  O: lit("#ffffff", "#1b2150"),
  U: lit("#ffe17d", "#1b2150"),
  M: lit("#ffe17d", "#f5f0cf"),
  "*": lit("#a9dcf7", "#dfe3ff"),
  Y: lit("#b3cfe8", "#ffd35e"),
  // The wall with its panelling, and the floor with its seams.
  W: lit("#f6eddd", "#2b2a48"),
  P: lit("#bcd5c8", "#23324a"),
  Q: lit("#9dbcae", "#1a263b"),
  F: lit("#d5c3ac", "#38304a"),
  E: lit("#d9c8b3", "#3c344f"),
  f: lit("#c8b49a", "#2e273e"),
};
