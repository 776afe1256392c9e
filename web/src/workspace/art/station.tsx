import type { ReactNode } from "react";
import { hashOf, hueOf } from "../../ui/style.ts";
import { CHAIR, DESK, KEYBOARD, MONITOR, ORNAMENTS, SCREENS } from "./furniture.ts";
import { Draw, Picture, type Sprite } from "./pixels.tsx";
import { ARMS, BODY, CONFETTI, CRESTS, FACES, HEAD, MAGNIFIER } from "./robot.ts";

type Pose = "empty" | "idle" | "typing" | "looking" | "celebrate";

export const STATION = { width: 56, height: 45 };

interface Frame {
  face: Sprite;
  /** How far the eyes turn, and the head and the body sink. */
  glance?: number;
  nod?: number;
  sink?: number;
  arms: [left: Sprite, right: Sprite | null];
  screen?: Sprite;
}

function cycle<Item>(items: Item[], beat: number, beatsEach = 1): Item {
  return items[Math.floor(beat / beatsEach) % items.length] as Item;
}

/** Beat 0 is the still picture for reduced motion, so it must tell the poses apart. */
const FRAMES: Record<Exclude<Pose, "empty">, (beat: number) => Frame> = {
  idle: (beat) => ({
    face: beat % 19 === 18 ? FACES.blinking : FACES.calm,
    nod: cycle([0, 1], beat, 6),
    arms: [ARMS.down, ARMS.down],
    screen: cycle(SCREENS.prompt, beat, 3),
  }),
  typing: (beat) => ({
    face: FACES.intent,
    glance: -1,
    nod: cycle([1, 0], beat, 2),
    arms: beat % 2 === 0 ? [ARMS.lifted, ARMS.down] : [ARMS.down, ARMS.lifted],
    screen: cycle(SCREENS.code, beat, 2),
  }),
  looking: (beat) => ({
    face: FACES.wide,
    glance: cycle([0, -1, 0, 1], beat, 2),
    arms: [ARMS.down, null],
    screen: cycle(SCREENS.page, beat, 4),
  }),
  celebrate: (beat) => ({
    face: FACES.joyful,
    sink: cycle([-2, 0], beat),
    arms: [ARMS.raised, ARMS.raised],
    screen: SCREENS.check[0],
  }),
};

interface StationProps {
  pose: Pose;
  /** Chooses the robot's colour. */
  name: string;
  /** Chooses its crest and what stands on its desk. */
  seed: string;
  beat: number;
}

/** A desk, and the robot at it. */
export function Station({ pose, name, seed, beat }: StationProps): ReactNode {
  const hash = hashOf(seed);
  // Neighbours do not move in step.
  const frame = pose === "empty" ? undefined : FRAMES[pose](beat && beat + hash);
  const { glance = 0, nod = 0, sink = 0 } = frame ?? {};
  const ornament = cycle(ORNAMENTS, hash, CRESTS.length);
  const isCheering = pose === "celebrate";

  return (
    <Picture size={STATION} style={hueOf(name)}>
      <Draw art={CHAIR} x={23} y={17} />
      {frame && (
        <g transform={`translate(23 ${sink})`}>
          <Draw art={BODY} x={2} y={20} />
          <Draw art={cycle(CRESTS, hash)} y={3 + nod} />
          <Draw art={HEAD} y={8 + nod} />
          <Draw art={frame.face} x={5 + glance} y={12 + nod} />
        </g>
      )}
      <Draw art={DESK} x={1} y={28} />
      <Draw art={KEYBOARD} x={24} y={30} />
      <Draw art={MONITOR} x={3} y={17} />
      {frame?.screen && <Draw art={frame.screen} x={6} y={20} />}
      {frame && <Draw art={ornament} x={44} y={34 - ornament.height} />}
      {frame?.arms.map(
        (arm, side) =>
          arm && (
            <Draw
              key={side === 0 ? "left" : "right"}
              art={arm}
              mirrored={side === 1}
              x={isCheering ? 18 + side * 20 : 21 + side * 14}
              y={isCheering ? 12 + sink : 22}
            />
          ),
      )}
      {pose === "looking" && <Draw art={MAGNIFIER} x={30 + glance} y={10} />}
      {isCheering && <Draw art={cycle(CONFETTI, beat)} x={12} />}
    </Picture>
  );
}
