import type { Site } from "./site.ts";

/** A fault keeps the daemon from its work. With a warning it works, but perhaps not as the person expects. */
export interface Finding {
  status: "ok" | "warning" | "fault";
  text: string;
  remedy?: string;
  /** What a command printed. */
  output?: string;
}

export interface Examination {
  subject: string;
  /** Finds nothing if it needs what an earlier examination found missing. What it throws counts as a fault. */
  examine(site: Site): Promise<Finding[]>;
}

export const ok = (text: string): Finding => ({ status: "ok", text });
export const warning = (text: string, remedy?: string): Finding => ({ status: "warning", text, remedy });
export const fault = (text: string, remedy?: string): Finding => ({ status: "fault", text, remedy });

export const isFault = ({ status }: Finding): boolean => status === "fault";
