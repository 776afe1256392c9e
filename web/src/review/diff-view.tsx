import { queryOptions, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Loaded } from "../ui/states.tsx";
import type { ViewerProps } from "./viewer.tsx";

/** Loaded as a query, because Suspense holds what it shows for 300 ms after a fallback. */
const viewerCode = queryOptions({
  queryKey: ["viewerCode"],
  queryFn: async () => (await import("./viewer.tsx")).Viewer,
});

/** Shows a unified diff, of one file or many. */
export function DiffView(props: ViewerProps): ReactNode {
  return <Loaded query={useQuery(viewerCode)}>{(Viewer) => <Viewer {...props} />}</Loaded>;
}
