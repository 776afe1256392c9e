import { useLocation, useNavigate } from "@tanstack/react-router";
import { type ComponentProps, type MouseEvent, type ReactNode, useEffect, useRef } from "react";
import { reveal } from "../../ui/reveal.ts";
import { anchorFor, TOP } from "./anchors.ts";

function revealAnchor(text: HTMLElement, fragment: string): void {
  const places = new Map(
    Array.from(text.querySelectorAll<HTMLElement>("[data-anchor]"), (place) => [place.dataset.anchor as string, place]),
  );
  const name = anchorFor(fragment, new Set(places.keys()));
  if (name !== undefined) reveal(name === TOP ? text : (places.get(name) as HTMLElement));
}

export type InnerLinkProps = ComponentProps<"a"> & { "data-anchor"?: string; "data-target"?: string };

/** A link to a place in its own text, or else in the page's main text, as from a comment on a document. */
export function InnerLink({ href = "", "data-target": target, ...props }: InnerLinkProps): ReactNode {
  const navigate = useNavigate();

  function follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const main = document.querySelector<HTMLElement>("[data-main-text]");
    const text = target === undefined ? main : event.currentTarget.closest<HTMLElement>(".markdown");
    if (!text) return;
    const hash = href.slice(1);
    revealAnchor(text, hash);
    if (main?.contains(text)) navigate({ to: ".", search: true, hash, replace: true, hashScrollIntoView: false });
  }

  return <a href={href} onClick={follow} className="link" {...props} />;
}

/** The text that a page is about. The page's address can name a place in it. */
export function MainText({ children }: { children: ReactNode }): ReactNode {
  const article = useRef<HTMLElement>(null);
  const hash = useLocation({ select: (location) => location.hash });
  useEffect(() => {
    if (hash && article.current) revealAnchor(article.current, hash);
  }, [hash]);
  return (
    <article ref={article} data-main-text className="outline-none">
      {children}
    </article>
  );
}
