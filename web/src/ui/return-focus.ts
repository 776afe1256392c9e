import { useState } from "react";

/** For a layer with no trigger of its own: gives the focus back to what had it, or to the button of that menu. */
export function useReturnFocus(): (event: Event) => void {
  const [opener] = useState(() => {
    const menuButtonId = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
    return menuButtonId ? document.getElementById(menuButtonId) : document.activeElement;
  });
  return (event) => {
    event.preventDefault();
    if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
  };
}
