import type { Answer } from "../api/types.ts";

interface PasswordChoice {
  email: string;
  password: string;
  workspaces: Answer<"signIn">["workspaces"];
}

/** A password that opened several workspaces, on its way to the picker. It is in no address, history or storage. */
export const passwordChoice: { pending?: PasswordChoice } = {};
