import { Link } from "@tanstack/react-router";
import type { Element, RootContent } from "hast";
import { Image } from "lucide-react";
import { type ComponentProps, createElement, type ElementType, lazy, type ReactNode, Suspense, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { pick } from "../../../../src/contract/collections.ts";
import { mayHoldKey } from "../../../../src/markdown/keys-in-text.ts";
import { useRead } from "../../api/hooks.ts";
import { CopyButton } from "../../ui/copy-button.tsx";
import { Scroller } from "../../ui/page.tsx";
import { ExternalLink } from "../links.tsx";
import { textOf } from "./anchors.ts";
import { Diagram } from "./diagram.tsx";
import { InnerLink, type InnerLinkProps } from "./inner-links.tsx";
import { withKeyLinks } from "./key-links.ts";
import { LONGEST_HIGHLIGHTED, parseMarkdown } from "./parse.ts";

const Highlighted = lazy(() => import("./highlighted.tsx"));

interface ExtraProps {
  node: Element;
}

function Mention({ value, node }: ComponentProps<"data"> & ExtraProps): ReactNode {
  const actor = useRead("listActors", {}).data?.actors.find(({ uuid }) => uuid === value);
  return <span className="mention">@{actor?.name ?? textOf(node)}</span>;
}

function Anchor({
  href = "",
  children,
  "data-key": recordKey,
  ...props
}: InnerLinkProps & { "data-key"?: string }): ReactNode {
  if (recordKey) {
    return (
      <Link to="/$recordKey" params={{ recordKey }} preload={false} className="link whitespace-nowrap">
        {children}
      </Link>
    );
  }
  if (!href.startsWith("#")) return <ExternalLink href={href}>{children}</ExternalLink>;
  return (
    <InnerLink href={href} {...pick(props, "aria-label", "data-anchor", "data-target")}>
      {children}
    </InnerLink>
  );
}

/** Loading an image would tell its host who reads the text, and could carry data out in its address. */
function ImageLink({ src = "", alt }: ComponentProps<"img">): ReactNode {
  const { t } = useTranslation("shared");
  return (
    <ExternalLink href={src} title={t("markdown.imageHint", { url: src })}>
      <Image className="mr-1 inline size-3.5 align-[-2px]" />
      {t("markdown.image", { name: alt || src })}
    </ExternalLink>
  );
}

function CodeBlock({ node }: ExtraProps): ReactNode {
  const code = node.children[0] as Element;
  const source = textOf(code).replace(/\n$/, "");
  const language = /language-(\S+)/.exec(String(code.properties.className))?.[1]?.toLowerCase();
  const isHighlighted = language && language !== "mermaid" && source.length <= LONGEST_HIGHLIGHTED;
  const block = (
    <div className="group relative">
      <Scroller className="rounded-lg border bg-canvas">
        <pre className="w-fit p-3 font-mono text-xs leading-5">
          <Suspense fallback={source}>
            {isHighlighted ? <Highlighted language={language} source={source} /> : source}
          </Suspense>
        </pre>
      </Scroller>
      <CopyButton
        text={source}
        className="absolute top-2 right-2 bg-canvas opacity-0 focus-visible:opacity-100 group-hover:opacity-100"
      />
    </div>
  );
  return language === "mermaid" ? <Diagram source={source}>{block}</Diagram> : block;
}

function Table({ children }: ComponentProps<"table">): ReactNode {
  return (
    <Scroller>
      <table>{children}</table>
    </Scroller>
  );
}

function TaskBox({ checked }: ComponentProps<"input">): ReactNode {
  const { t } = useTranslation("shared");
  return (
    <input type="checkbox" disabled checked={checked} aria-label={t(checked ? "markdown.done" : "markdown.notDone")} />
  );
}

const COMPONENTS: Record<string, ElementType> = {
  a: Anchor,
  data: Mention,
  img: ImageLink,
  input: TaskBox,
  pre: CodeBlock,
  table: Table,
};

function render(node: RootContent, key: number): ReactNode {
  if (node.type !== "element") return textOf(node);
  const component = COMPONENTS[node.tagName];
  const children = node.children.length > 0 ? node.children.map(render) : undefined;
  return createElement(component ?? node.tagName, { ...node.properties, key, ...(component && { node }) }, children);
}

export function Rendered({ text }: { text: string }): ReactNode {
  const root = useMemo(() => parseMarkdown(text), [text]);
  const prefixes = useRead("listPrefixes", mayHoldKey(text) ? {} : null).data;
  return useMemo(() => (prefixes ? withKeyLinks(root, prefixes) : root).children.map(render), [root, prefixes]);
}
