import type { ReactNode } from "react";
import { AQUARIUM, ARCADE, CABINET, COFFEE, RUG, SOFA } from "./lounge.ts";
import { Draw, Picture } from "./pixels.tsx";
import { PLANT } from "./scenery.ts";
import { STATION } from "./station.tsx";

/** The corners behind the last desk, each the size of one. */
export const NOOKS: Record<string, ReactNode> = {
  coffee: (
    <Picture size={STATION}>
      <Draw art={CABINET} x={9} y={29} />
      <Draw art={COFFEE} x={12} y={17} />
    </Picture>
  ),
  sofa: (
    <Picture size={STATION}>
      <Draw art={RUG} y={31} />
      <Draw art={SOFA} x={7} y={20} />
    </Picture>
  ),
  aquarium: (
    <Picture size={STATION}>
      <Draw art={CABINET} x={9} y={29} />
      <Draw art={AQUARIUM} x={12} y={16} />
    </Picture>
  ),
  arcade: (
    <Picture size={STATION}>
      <Draw art={ARCADE} x={10} y={14} />
      <Draw art={PLANT} x={32} y={18} />
    </Picture>
  ),
};
