import { type ReactNode, useCallback, useState } from "react";
import { useTranslation } from "react-i18next";
import { REVEAL } from "./reveal.ts";

/** Shows the first `height` pixels of long content, and the rest on request. */
export function Fold({ height = 240, children }: { height?: number; children: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const [isLong, setLong] = useState(false);
  const [isOpen, setOpen] = useState(false);
  const isFolded = isLong && !isOpen;

  const measure = useCallback(
    (content: HTMLDivElement) => {
      // Folding away a line or two would save less room than the button takes.
      const observer = new ResizeObserver(() => setLong(content.offsetHeight > height * 1.25));
      observer.observe(content);
      function openIfRevealed({ target }: Event): void {
        if (content.contains(target as Node) || (target as Node).contains(content)) setOpen(true);
      }
      addEventListener(REVEAL, openIfRevealed);
      return () => {
        observer.disconnect();
        removeEventListener(REVEAL, openIfRevealed);
      };
    },
    [height],
  );

  return (
    <div>
      <div
        style={isFolded ? { maxHeight: height } : undefined}
        className={isFolded ? "mask-b-from-75% overflow-hidden" : undefined}
      >
        <div ref={measure}>{children}</div>
      </div>
      {isLong && (
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="mt-1 font-medium text-accent text-xs"
        >
          {t(isOpen ? "showLess" : "showMore")}
        </button>
      )}
    </div>
  );
}
