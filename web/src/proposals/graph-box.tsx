import type { ComponentProps, ReactNode } from "react";
import { Graph } from "../graph/graph.tsx";

/** A graph within a page that scrolls. */
export function GraphBox(props: ComponentProps<typeof Graph>): ReactNode {
  return (
    <div className="h-96 overflow-hidden rounded-lg border">
      <Graph {...props} />
    </div>
  );
}
