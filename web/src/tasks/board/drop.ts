import { t } from "i18next";
import { toast } from "../../ui/toast.tsx";
import { sendBack, verifyAsMarked } from "../decisions.tsx";
import { release, reopen, setStatus } from "../moves.tsx";
import type { Card } from "../types.ts";
import type { ColumnName } from "./columns.ts";

/** What a drop on another column asks the server for. */
export async function drop(card: Card, column: ColumnName, openTask: () => void): Promise<void> {
  switch (column) {
    case "todo":
      return release(card);
    case "in_progress":
      if (card.status === "to_verify") return sendBack(card);
      return card.status === "done" ? reopen(card) : setStatus(card, column);
    case "to_verify":
      return setStatus(card, column);
    case "done":
      if (card.status === "to_verify") return verifyAsMarked(card, openTask);
      return setStatus(card, "to_verify", () => toast.message(t("tasks:moves.submitted")));
  }
}
