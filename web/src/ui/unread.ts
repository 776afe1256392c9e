import { createContext, type ReactNode } from "react";

/** Set while something has arrived that the person must read before they decide. Keyed buttons wait for that. */
export const Unread = createContext<{ reason: string; notice: ReactNode } | undefined>(undefined);

/** How many comments the page has of what is being decided. The server refuses to let work through if it has more. */
export const CommentsSeen = createContext<number | undefined>(undefined);
