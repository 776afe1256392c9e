import { rowsOf, type Sprite, sprite } from "./pixels.tsx";

export const DESK = sprite(`
  .xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx.
  xttttttttttttttttttttttttttttttttttttttttttttttttttttx
  xttttttttttttttttttttttttttttttttttttttttttttttttttttx
  xttttttttttttttttttttttttttttttttttttttttttttttttttttx
  xttttttttttttttttttttttttttttttttttttttttttttttttttttx
  xttttttttttttttttttttttttttttttttttttttttttttttttttttx
  xttttttttttttttttttttttttttttttttttttttttttttttttttttx
  xuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuux
  .xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx.
  ..xuuuuuuuuuuuuxzzzzzzzzzzknnkzzzzzzzzzzzzzzzzzzzxux..
  ..xuuuuttttuuuuxzzzzzzzzzzknnkzzzzzzzzzzzzzzzzzzzxux..
  ..xxxxxxxxxxxxxxzzzzzzkkkkknnkkkkkzzzzzzzzzzzzzzzxux..
  ..xuuuuuuuuuuuuxzzzzzknnnnnnnnnnnnkzzzzzzzzzzzzzzxux..
  .zxuuuuttttuuuuxzzzzzkkkzzzkkzzzkkkzzzzzzzzzzzzzzxuxz.
  zzxxxxxxxxxxxxxxzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzxxxzz
  .zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz.`);

export const CHAIR = sprite(`
  ...kkkkkkkkkkkk...
  ..kcccccccccccck..
  .kcccccccccccccCk.
  kcccccccccccccccCk
  kccCCCCCCCCCCCCcCk
  kcccccccccccccccCk
  kcccccccccccccccCk
  kccCCCCCCCCCCCCcCk
  kcccccccccccccccCk
  kcccccccccccccccCk
  kCcccccccccccccCCk
  kCCCCCCCCCCCCCCCCk`);

export const KEYBOARD = sprite(`
  .nnnnnnnnnnnnnn.
  nwmwmwmwmwmwmwmn
  nmwmwwwwwwwwmwmn
  .nnnnnnnnnnnnnn.`);

export const MONITOR = sprite(`
  .kkkkkkkkkkkkkkk.
  kmmmmmmmmmmmmmmmk
  kmsssssssssssssmk
  kmsssssssssssssmk
  kmsssssssssssssmk
  kmsssssssssssssmk
  kmsssssssssssssmk
  kmsssssssssssssmk
  kmsssssssssssssmk
  kmsssssssssssssmk
  kmsssssssssssssmk
  knnnnnnnnnnnnnnnk
  .kkkkkkkkkkkkkkk.
  ......knnnk......
  ....kkkmmmkkk....
  ...zkmmmmmmmkz...
  ...zzkkkkkkkzz...`);

const SCREEN_ROWS = 7;

/** The frames of a text that scrolls by a line, which is two rows, at a time. */
function scrolling(grid: string): Sprite[] {
  const rows = rowsOf(grid);
  return Array.from({ length: rows.length / 2 }, (_, line) =>
    sprite([...rows, ...rows].slice(line * 2, line * 2 + SCREEN_ROWS).join(" ")),
  );
}

export const SCREENS = {
  prompt: [
    sprite(`
      g....
      .g...
      g..ww`),
    sprite(`
      g.
      .g
      g.`),
  ],
  code: scrolling(`
    pp.bbbb.w..
    ...........
    ..yyy.ggggg
    ...........
    ..bb.www...
    ...........
    ....pp.yyy.
    ...........
    ..gggg.bb..
    ...........
    ww.........
    ...........`),
  page: scrolling(`
    wbbbbbwwwww
    wwwwwwwwwww
    wnnnnwnnnnw
    wwwwwwwwwww
    wnnwyyyyyww
    wwwwwwwwwww
    wnnnnnnwnnw
    wwwwwwwwwww
    wnnnwnnwwww
    wwwwwwwwwww`),
  check: [
    sprite(`
      .........gg
      ........ggg
      .......ggg.
      .gg...ggg..
      .ggg.ggg...
      ..ggggg....
      ...ggg.....`),
  ],
};

/** Each desk has one. They stand on their last row. */
export const ORNAMENTS = [
  sprite(`
    ..w.w...
    .w.w....
    ........
    kkkkkk..
    kxxxxkkk
    kppppk.k
    kpwppkkk
    kppppk..
    zkkkkzz.`),
  sprite(`
    ...pp...
    ...GH...
    G..GH...
    GH.GH.G.
    GGGGH.GH
    .HHGGGGH
    ...GHHH.
    .kkkkkk.
    .kooook.
    .koooxk.
    .zkkkkz.`),
  sprite(`
    ...kkkk...
    ..kyyyyk..
    .kyyyyyyk.
    kyyyyyyyyk
    kkkkkkkkkk
    .lllknlll.
    llllknllll
    llllknllll
    llllknllll
    llllknllll
    llkkkkkkll
    lzknnnnkzl`),
  sprite(`
    ..kkkkkk.
    ..kbwwwk.
    .kkkkkkkk
    .kpwwwwwk
    kkkkkkkkk
    kGwwwwwk.
    kkkkkkkkz`),
  sprite(`
    ..kkk....
    .kyyyk...
    okykyk...
    ooyyyk.kk
    .kyyyykyk
    .kyyyyyyk
    .kyyyyyk.
    .zkkkkkz.`),
];
