import type { Element, Nodes } from "hast";
import { Image } from "lucide-react";
import type { Root } from "mdast";
import { type ComponentProps, lazy, type ReactNode, Suspense, useId } from "react";
import { useTranslation } from "react-i18next";
import ReactMarkdown, { type Components, type ExtraProps } from "react-markdown";
import remarkFrontmatter from "remark-frontmatter";
import remarkGfm from "remark-gfm";
import { useRead } from "../../api/hooks.ts";
import { CopyButton } from "../../ui/copy-button.tsx";
import { Scroller } from "../../ui/page.tsx";
import { ExternalLink } from "../links.tsx";
import { Diagram } from "./diagram.tsx";

const Highlighted = lazy(() => import("./highlighted.tsx"));

const MENTION = /^(?:user|agent):([0-9a-f-]{36})$/i;
export const LONGEST_HIGHLIGHTED = 50_000;

export function textOf(node: Nodes | undefined): string {
  if (node?.type === "text") return node.value;
  return node && "children" in node ? node.children.map(textOf).join("") : "";
}

/** `@[Name](user:<uuid>)` parses as an @ and a link. This joins the two into a `data` element. */
export function joinMentions(parent: Nodes): void {
  if (!("children" in parent)) return;
  parent.children.forEach((node, index) => {
    if (node.type !== "element") return;
    const before = parent.children[index - 1];
    const uuid = MENTION.exec(String(node.properties.href))?.[1];
    if (uuid && before?.type === "text" && before.value.endsWith("@")) {
      before.value = before.value.slice(0, -1);
      Object.assign(node, { tagName: "data", properties: { value: uuid.toLowerCase() } });
    } else joinMentions(node);
  });
}

function showFrontMatter({ children: [first] }: Root): void {
  if (first?.type === "yaml") Object.assign(first, { type: "code", lang: "yaml" });
}

export const REMARK_PLUGINS = [remarkGfm, remarkFrontmatter, () => showFrontMatter];

function Mention({ value, node }: ComponentProps<"data"> & ExtraProps): ReactNode {
  const actor = useRead("listActors", {}).data?.actors.find(({ uuid }) => uuid === value);
  return (
    <span className="rounded bg-accent-soft px-1 py-px font-medium text-accent">@{actor?.name ?? textOf(node)}</span>
  );
}

function Anchor({ href = "", id, children }: ComponentProps<"a">): ReactNode {
  if (!href.startsWith("#")) return <ExternalLink href={href}>{children}</ExternalLink>;
  return (
    <a href={href} id={id} className="link">
      {children}
    </a>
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
  const code = node?.children[0] as Element;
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

const COMPONENTS: Components = {
  a: Anchor,
  data: Mention,
  img: ImageLink,
  input: TaskBox,
  pre: CodeBlock,
  table: Table,
};

/** Raw HTML is shown as the text that it is. */
export default function Rendered({ text }: { text: string }): ReactNode {
  const { t } = useTranslation("shared");
  return (
    <ReactMarkdown
      remarkPlugins={REMARK_PLUGINS}
      rehypePlugins={[() => joinMentions]}
      remarkRehypeOptions={{ clobberPrefix: useId(), footnoteLabel: t("markdown.footnotes") }}
      components={COMPONENTS}
    >
      {text}
    </ReactMarkdown>
  );
}
