import { createContext, type ReactNode } from "react";

/** Set while something has arrived that the person must read before they decide. Keyed buttons wait for that. */
export const Unread = createContext<{ reason: string; notice: ReactNode } | undefined>(undefined);
