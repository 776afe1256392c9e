import { lazy, type ReactNode, Suspense } from "react";
import { Loading } from "../ui/states.tsx";
import type { GraphProps } from "./nodes.ts";

export type { Dependency, GraphNode } from "./nodes.ts";

const Canvas = lazy(() => import("./canvas.tsx"));

/** Fills its parent, which must have a height. */
export function Graph(props: GraphProps): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <Canvas {...props} />
    </Suspense>
  );
}
