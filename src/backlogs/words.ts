import type { ImportedStatus } from "../contract/backlog.ts";
import type { Priority } from "../contract/vocabulary.ts";

/** A word without its letter case, accents, spaces and punctuation, so that `Won’t Do` equals `wont_do`. */
export function fold(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\u3099\u309a]/gu, "");
}

/** Makes a function that gives a word's meaning, from each meaning's words with commas between them. */
export function dictionary<Meaning extends string>(
  entries: Record<Meaning, string>,
): (word: string) => Meaning | undefined {
  const meanings = new Map<string, Meaning>();
  for (const meaning in entries) {
    for (const word of entries[meaning].split(",")) meanings.set(fold(word), meaning);
  }
  return (word) => meanings.get(fold(word));
}

/** Most trackers call finished work "closed", so only words that say it was given up mean `closed`. */
export const statusOf = dictionary<ImportedStatus>({
  open: `open, opened, new, to do, backlog, triage, ready, planned, pending, not started, unstarted, started, assigned,
    selected for development, in progress, in development, doing, active, wip, ongoing, review, in review, code review,
    ready for review, to verify, testing, in testing, in test, qa, in qa, blocked, on hold, waiting, paused, deferred,
    reopened, draft, next, later, icebox, unresolved, not done, incomplete,
    offen, neu, zu erledigen, aufgaben, in Arbeit, in Bearbeitung, wird ausgeführt, erneut geöffnet, nicht erledigt,
    ouvert, ouverte, nouveau, à faire, en cours, en attente, en revue, rouvert, rouverte, non résolu,
    abierto, abierta, nuevo, por hacer, tareas por hacer, pendiente, en curso, en progreso, en revisión, reabierta,
    sin resolver, aberto, aberta, novo, a fazer, pendente, itens pendentes, tarefas pendentes, em andamento,
    em análise, em revisão, reaberto, não resolvido, aperto, aperta, da fare, da completare, in corso, riaperta,
    te doen, nog doen, actief, in uitvoering, otwarte, do zrobienia, w toku,
    открыт, открыта, открыто, новая, к выполнению, сделать, нужно сделать, в работе, в процессе, переоткрыт, не решен,
    オープン, 未着手, 未対応, 未完了, 作業前, 進行中, 対応中, 処理中, レビュー中, 再オープン, 保留, バックログ, 未解決,
    打开, 开放, 新建, 待办, 待处理, 未开始, 未完成, 进行中, 处理中, 正在进行, 审核中, 重新打开, 未解决, 待辦, 待辦事項, 開放,
    열림, 미해결, 할 일, 해야 할 일, 진행 중, 검토 중, 다시 열림, 백로그`,
  done: `done, closed, complete, completed, finished, resolved, fixed, shipped, released, deployed, merged, delivered,
    fertig, erledigt, geschlossen, abgeschlossen, gelöst, behoben,
    terminé, terminée, terminé(e), fini, fait, fermé, fermée, résolu, résolue, corrigé,
    hecho, listo, finalizado, finalizada, terminado, completado, cerrado, cerrada, resuelto, resuelta,
    concluído, concluída, itens concluídos, feito, pronto, fechado, fechada, resolvido, resolvida,
    fatto, completato, completata, chiuso, chiusa, risolto, risolta, gereed, klaar, gesloten, opgelost,
    gotowe, zrobione, zamknięte, rozwiązane,
    готово, выполнено, сделано, закрыт, закрыта, закрыто, решен, решена, решено, исправлено,
    完了, 解決済み, クローズ, 修正済み, 完成, 已完成, 已解决, 已关闭, 关闭, 已修复, 已解決, 已關閉,
    완료, 완료됨, 해결됨, 종료, 닫힘`,
  closed: `canceled, cancelled, won't do, will not do, won't fix, not planned, duplicate, rejected, declined, invalid,
    obsolete, abandoned, dropped, discarded, removed, withdrawn, cannot reproduce, can't reproduce, not a bug,
    not a problem, works as designed, out of scope,
    abgebrochen, storniert, abgelehnt, verworfen, Duplikat, wird nicht gemacht, wird nicht erledigt,
    wird nicht behoben, nicht reproduzierbar, kann nicht reproduziert werden,
    annulé, annulée, rejeté, refusé, abandonné, doublon, ne sera pas fait, ne sera pas corrigé, impossible à reproduire,
    cancelado, cancelada, rechazado, rechazada, descartado, duplicado, duplicada, no se hará, no se arreglará,
    no se puede reproducir, rejeitado, não será feito, não vai ser feito, não será corrigido, não é possível reproduzir,
    annullato, annullata, rifiutato, duplicato, geannuleerd, afgewezen, duplicaat, anulowane, odrzucone,
    отменен, отменена, отменено, отклонен, отклонено, дубликат, не будет выполнено, не будет исправлено,
    не воспроизводится, キャンセル, 中止, 却下, 重複, 対応しない, 修正しない, 再現不可,
    取消, 已取消, 已拒绝, 重复, 不做, 不予处理, 不修复, 不予修复, 无法重现, 无法复现, 취소, 취소됨, 거부됨, 중복, 하지 않음, 재현 불가`,
});

/** A bare number has no meaning here, because some teams count up and others down. */
export const priorityOf = dictionary<Priority>({
  high: `high, highest, very high, urgent, critical, blocker, P0, P1, must, must have,
    hoch, höchste, sehr hoch, dringend, kritisch, haute, haut, élevée, la plus élevée, la plus haute, critique, bloquant,
    alta, alto, muy alta, más alta, la más alta, mais alta, altíssima, massima, urgente, crítica, bloqueante, hoog,
    hoogste, wysoki, najwyższy, высокий, наивысший, самый высокий, критический, блокирующий,
    高, 最高, 緊急, 紧急, 严重, 높음, 가장 높음, 긴급`,
  // In Jira's older scheme, Major is the default and the middle of five.
  medium: `medium, med, normal, moderate, major, P2, should, should have,
    mittel, moyenne, moyen, normale, majeur, media, medio, gemiddeld, średni, средний, обычный, основной,
    中, 中等, 普通, 一般, 보통, 중간`,
  low: `low, lowest, very low, minor, trivial, P3, P4, could, could have,
    niedrig, niedrigste, sehr niedrig, gering, basse, bas, faible, la plus basse, mineur,
    baja, bajo, muy baja, más baja, la más baja, baixa, baixo, mais baixa, bassa, minima, laag, laagste, niski, najniższy,
    низкий, самый низкий, незначительный, 低, 最低, 낮음, 가장 낮음`,
});
