import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { Failure } from "../ui/notice.tsx";
import { Loading } from "../ui/states.tsx";
import { post } from "./api.ts";
import { BackToLogin, Frame } from "./parts.tsx";
import { pageAfterSso } from "./sso.ts";
import { useWords } from "./words.ts";

/** As the provider sent it: the router rewrites values that read as JSON, such as a code of digits alone. */
function providersQuery(): string {
  return new URL(performance.getEntriesByType("navigation")[0]?.name ?? location.href).search;
}

export function CallbackScreen(): ReactNode {
  const t = useWords();
  // A query, so that it is sent once however often this mounts: a code is good for one use.
  const { error, isSuccess } = useQuery({
    queryKey: ["finishSso", {}],
    queryFn: () => post("finishSso", { query: providersQuery() }),
    retry: false,
    enabled: ({ state }) => state.status === "pending",
  });
  useEffect(() => {
    if (isSuccess) location.replace(pageAfterSso());
  }, [isSuccess]);

  if (!error) return <Loading className="mt-[30dvh]" />;
  return (
    <Frame heading={t("sso.failed")}>
      <Failure error={error} className="w-full" />
      <BackToLogin next={pageAfterSso()} />
    </Frame>
  );
}
