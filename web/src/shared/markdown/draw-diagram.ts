import mermaid, { type MermaidConfig } from "mermaid";

export interface Drawing {
  url: string;
  width: number;
}

const SETTINGS: MermaidConfig = {
  startOnLoad: false,
  securityLevel: "strict",
  suppressErrorRendering: true,
  // An image cannot use the page's font.
  fontFamily: "system-ui, sans-serif",
};

/** Mermaid measures a diagram inside the page, so the diagram's own directives may not add markup or CSS. */
const LOCKED = [
  ...Object.keys(SETTINGS),
  "secure",
  "maxTextSize",
  "maxEdges",
  "themeCSS",
  "themeVariables",
  "altFontFamily",
  "dompurifyConfig",
];

let drawn = 0;

export async function drawDiagram(source: string, isDark: boolean): Promise<Drawing> {
  mermaid.initialize({
    ...SETTINGS,
    secure: LOCKED,
    theme: isDark ? "dark" : "neutral",
    themeVariables: { fontSize: "14px" },
  });
  const { svg } = await mermaid.render(`diagram-${drawn++}`, source);
  // Mermaid returns HTML, and an image must be well-formed XML.
  const picture = new DOMParser().parseFromString(svg, "text/html").querySelector("svg") as SVGSVGElement;
  return {
    url: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(picture))}`,
    width: Math.ceil(picture.viewBox.baseVal.width),
  };
}
