import type { PlaceFlags } from "../daemon-settings.ts";

export interface InitFlags extends PlaceFlags {
  url?: string;
  agent?: string;
  project?: string;
  client?: string;
  acpCommand?: string;
  yes?: boolean;
  commit: boolean;
  browser: boolean;
  reviewer: boolean;
}
