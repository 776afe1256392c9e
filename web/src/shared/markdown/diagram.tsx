import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Scroller } from "../../ui/page.tsx";
import { Loading } from "../../ui/states.tsx";
import { useIsDark } from "../../ui/theme.ts";

interface Drawing {
  url: string;
  width: number;
  height: number;
}

export async function drawDiagram(source: string, isDark: boolean): Promise<Drawing> {
  const { render } = await import("mermaid");
  const { svg, width, height } = await render("diagram", source, {
    config: { securityLevel: "strict", theme: isDark ? "dark" : "neutral" },
  });
  return { url: `data:image/svg+xml,${encodeURIComponent(svg)}`, width: Math.ceil(width), height: Math.ceil(height) };
}

/** `children` shows the source. The drawing is an image, in which nothing can run, link or load. */
export function Diagram({ source, children }: { source: string; children: ReactNode }): ReactNode {
  const { t } = useTranslation("shared");
  const isDark = useIsDark();
  const [drawing, setDrawing] = useState<Drawing | "failed">();

  useEffect(() => {
    let isCurrent = true;
    drawDiagram(source, isDark)
      .catch(() => "failed" as const)
      .then((result) => isCurrent && setDrawing(result));
    return () => {
      isCurrent = false;
    };
  }, [source, isDark]);

  if (!drawing) return <Loading />;
  if (drawing === "failed") {
    return (
      <div>
        <p className="mb-1 text-muted text-xs">{t("markdown.diagramFailed")}</p>
        {children}
      </div>
    );
  }
  return (
    <div>
      <Scroller className="rounded-lg border p-3">
        <img
          src={drawing.url}
          alt={t("markdown.diagram")}
          width={drawing.width}
          style={{ minWidth: drawing.width * 0.6 }}
          className="mx-auto"
        />
      </Scroller>
      <details className="mt-1">
        <summary className="mb-1 w-fit text-muted text-xs">{t("markdown.diagramSource")}</summary>
        {children}
      </details>
    </div>
  );
}
