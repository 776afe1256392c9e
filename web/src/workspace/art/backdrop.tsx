import { memo, type ReactNode, useId } from "react";
import { Draw, Picture, SCALE, type Sprite } from "./pixels.tsx";
import { BOOKCASE, FLOOR, NOTES, PLANT, SERVER_RACK, WALL, WHITEBOARD, WINDOW, WINDOW_WITHOUT_SUN } from "./scenery.ts";

const NOTES_PER_COLUMN = 8;
const WALL_HEIGHT = 48;

/** Fills its nearest positioned ancestor with a repeated sprite. */
function Tiling({ art, height = "100%" }: { art: Sprite; height?: number | string }): ReactNode {
  const id = useId();
  return (
    <svg aria-hidden="true" width="100%" height={height} shapeRendering="crispEdges" className="absolute top-0 left-0">
      <pattern
        id={id}
        width={art.width}
        height={art.height}
        patternUnits="userSpaceOnUse"
        patternTransform={`scale(${SCALE})`}
      >
        <Draw art={art} />
      </pattern>
      <rect width="100%" height="100%" fill={`url(#${id})`} />
    </svg>
  );
}

interface FixtureProps {
  art: Sprite;
  /** Where its top hangs. Without one, it stands on the floor. */
  y?: number;
  className?: string;
  children?: ReactNode;
}

function Fixture({ art, y = WALL_HEIGHT - art.height, className, children }: FixtureProps): ReactNode {
  return (
    <Picture size={{ width: art.width, height: WALL_HEIGHT }} className={className}>
      <g transform={`translate(0 ${y})`}>
        <Draw art={art} />
        {children}
      </g>
    </Picture>
  );
}

/** The floor and the far wall, whose whiteboard has a note for each task in the board's columns. */
export const Backdrop = memo(function Backdrop({ taskCounts }: { taskCounts: number[] }): ReactNode {
  const notes = NOTES.flatMap((art, column) =>
    Array.from({ length: Math.min(taskCounts[column] ?? 0, NOTES_PER_COLUMN) }, (_, place) => ({
      art,
      x: 3 + column * 10 + (place % 2) * 4,
      y: 4 + Math.floor(place / 2) * 4,
    })),
  );
  return (
    <>
      <Tiling art={FLOOR} />
      <Tiling art={WALL} height={WALL.height * SCALE} />
      <div className="relative flex justify-evenly">
        <Fixture art={PLANT} className="@max-lg:hidden" />
        <Fixture art={WINDOW} y={4} />
        <Fixture art={WHITEBOARD} y={5}>
          {notes.map((note) => (
            <Draw key={`${note.x} ${note.y}`} {...note} />
          ))}
        </Fixture>
        <Fixture art={WINDOW_WITHOUT_SUN} y={4} className="@max-2xl:hidden" />
        <Fixture art={BOOKCASE} className="@max-md:hidden" />
        <Fixture art={SERVER_RACK} />
      </div>
    </>
  );
});
