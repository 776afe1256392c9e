import { lazy, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Layer } from "../shell/layer.tsx";
import { useCloseDialog } from "../ui/dialog.tsx";
import { isPressed } from "../ui/keyboard.tsx";
import { openDialog } from "../ui/prompts.tsx";

export const SEARCH_KEYS = "mod+k";

const Palette = lazy(async () => ({ default: (await import("./palette.tsx")).Palette }));

export function openPalette(): void {
  openDialog(<Launcher />);
}

/** Takes the keyboard at once, so that what is typed while the palette loads is kept and sets off no shortcut. */
function Launcher(): ReactNode {
  const { t } = useTranslation("shell");
  const close = useCloseDialog();
  const [text, setText] = useState("");
  return (
    <Layer
      title={t("search")}
      onClose={close}
      onKeyDown={(event) => {
        if (!isPressed(event.nativeEvent, SEARCH_KEYS)) return;
        event.preventDefault();
        close();
      }}
      overlayClass="bg-black/45"
      className="inset-x-2 top-2 mx-auto max-w-2xl md:top-[12dvh]"
      fallback={
        <input
          aria-label={t("search")}
          value={text}
          onChange={(event) => setText(event.target.value)}
          className="h-12 pl-10 text-[16px] outline-none md:text-base"
        />
      }
    >
      <Palette text={text} onText={setText} />
    </Layer>
  );
}
