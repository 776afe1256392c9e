import { sprite } from "./pixels.tsx";

/** A row of boards with a seam below it, whose joint is `offset` pixels along. */
function boards(offset: number): string {
  const row = `${"F".repeat(59)}f${"E".repeat(59)}f`;
  return `${`${row.slice(offset)}${row.slice(0, offset)} `.repeat(4)} ${"f".repeat(row.length)}`;
}

/** Repeats in both directions. */
export const FLOOR = sprite([0, 77, 35, 112, 50].map(boards).join(" "));

/** Repeats sideways. Its last rows are its shadow on the floor. */
export const WALL = sprite(`
  ${"WWWWWWWW ".repeat(32)}
  QQQQQQQQ
  PPPPPPPP
  ${"PPPPPPPQ ".repeat(7)}
  QQQQQQQQ
  xxxxxxxx
  zzzzzzzz
  zzzzzzzz`);

const VIEW = `
  .xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx.
  .xtttttttttttttttttttttttttttttttttx.
  .xtSSSSSSSSSSSSSSStSSSSSSSSSSSSSSStx.
  .xtSS*SSSSSSSSSSSStSS*SSSSMMUSSSSStx.
  .xtSSSSSSOOOSSS*SStSSSSSSMMUUUSSSStx.
  .xtSSSSSOOOOOOSSSStSSSSSMMMUUUUSSStx.
  .xtSSSOOOOOOOOOSSStSSSSSMMMUUUUS*Stx.
  .xtSSSSSSSSSSSSSSStSSSSSMMMMUUMSSStx.
  .xtS*SSSSSSSSSSSSStSSSSSSMMMMMSSSStx.
  .xtSSSSSSSS*SSSSSStOOOSSSSMMMSSSSStx.
  .xtSSSSSSSSSSSSSOOtOOOOOSSSSSSSSSStx.
  .xtSSSSSSSSSSSSSSStSSSSSSSSSSS*SSStx.
  .xtSSSSSTSSSSSSSSStSSS*SSSSSSSSSSStx.
  .xtSASATTTTASASASAtASASASASASASASAtx.
  .xtAAAATYTTAAAAAAAtAAAAAATTTTTAAAAtx.
  .xtAAAATTTTAAATTTTtAAAAAATYTYTAAAAtx.
  .xtTTTATTYTAAATYTTtTTTAAATTTTTAAAAtx.
  .xtTYTATTTTTTATTTTtTYTAAATYTTTATTTtx.
  .xtTTTTTYTTTTTTTYTtTTTTTTTTTTTTTYTtx.
  .xtTYTTTTTTYTTTTTTtTTTTYTTTTYTTTTTtx.
  .xtTTTTTTTTTTTTTTTtTTTTTTTTTTTTTTTtx.
  xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  xtttttttttttttttttttttttttttttttttttx
  xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  .zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz.`;

export const WINDOW = sprite(VIEW);
export const WINDOW_WITHOUT_SUN = sprite(VIEW.replace(/[MU]/g, "S"));

export const WHITEBOARD = sprite(`
  .nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn.
  nwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwn
  nwwnnnnnwwwmwnnnnwnnwmwnnnwnnnwmwnnnnwwwwwn
  ${"nwwwwwwwwwwmwwwwwwwwwmwwwwwwwwwmwwwwwwwwwwn ".repeat(17)}
  nwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwn
  nwwwwwwwwwwwwwwwwwwwwwwwwwwwwpppwbbbwwwwwwn
  nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn
  .zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz.`);

/** In the order of the board's columns. */
export const NOTES = ["p", "b", "y", "g"].map((colour) => sprite(`${colour.repeat(3)} `.repeat(3)));

export const PLANT = sprite(`
  .......GG.......
  ......GGGH......
  ..GG..GGHH..GG..
  .GGGG.GGHH.GGGH.
  .GGHGG.GH.GGHHH.
  ..GHHG.GH.GHHH..
  ...HHHGGHGHHH...
  GGG..HHGHHH..GG.
  GGGGG.HGH..GGGGH
  .GHHGGHGH.GGHHH.
  ..HHHHGHHGHHHH..
  ....HHHGHHH.....
  ..GGG.HGH.GGG...
  .GGHHGHGHGHHHH..
  ..HH..HGH...H...
  .......H........
  ...kkkkkkkkkk...
  ...koooooooxk...
  ...kkkkkkkkkk...
  ....koooooxk....
  ....kotoooxk....
  ....kotoooxk....
  ....koooooxk....
  ...zkooooxxkz...
  ..zzzkkkkkkzzz..`);

export const BOOKCASE = sprite(`
  .....GG.G...............
  ...GGGHGGH......kkkkk...
  ..GHHGHHGHG.....kyyyk...
  ..GH.kkkk.H......kyk....
  ..H..kook.G.......k.....
  ..G..kook........kkk....
  xxHxxxxxxxxxxxxxxxxxxxxx
  xtGttttttttttttttttttttx
  xuHxxxxxxxxxxxxxxxxxxxux
  xuxxxbbxxxxxxxxxxxxxxxux
  xuxppbbxxGGxxxxxxccyyxux
  xuxppwwyyGGxxxxxxccyyxux
  xuxwwbbyywwxooxxxwwyyxux
  xuxppbbyyGGxxooxxccwwxux
  xuxppbbyyGGxxxooxccyyxux
  xttttttttttttttttttttttx
  xuxxxxxxxxxxxxxxxxxxxxux
  xuxxxxxxxxxxxGGxxxxxxxux
  xuxxxxxxxxxooGGxxppbbxux
  xuxxyyyyyxxoowwccppbbxux
  xuxbbbbbbbxwwGGccwwbbxux
  xuxxppppppxooGGccppbbxux
  xttttttttttttttttttttttx
  xuuuuuuuuuuxxuuuuuuuuuux
  xuuuuuuuuuuxxuuuuuuuuuux
  xuuuuuuuutuxxutuuuuuuuux
  xuuuuuuuutuxxutuuuuuuuux
  xuuuuuuuuuuxxuuuuuuuuuux
  xuuuuuuuuuuxxuuuuuuuuuux
  xxxxxxxxxxxxxxxxxxxxxxxx
  zxxzzzzzzzzzzzzzzzzzzxxz`);

/** The cat sleeps where it is warm. */
export const SERVER_RACK = sprite(`
  ..o...o.............
  ..oo.oo..oxoxo......
  ..ooooo.ooxoxooo....
  .oxxoxxooooooooo....
  .ooopooooooooooox...
  ..wwwwwoooooooooo...
  .kkkkkkkkkkkkkkkoo..
  .knnnnnnnnnnnnnnkoo.
  .knssssssssssssnkxx.
  .knsgsbssnnnnnsnkoo.
  .knssssssssssssnkxx.
  .knnnnnnnnnnnnnnkoo.
  .knssssssssssssnk.ww
  .knsgsyssnnnnnsnk...
  .knssssssssssssnk...
  .knnnnnnnnnnnnnnk...
  .knssssssssssssnk...
  .knsgsgssnnnnnsnk...
  .knssssssssssssnk...
  .knnnnnnnnnnnnnnk...
  .knknknknknknknnk...
  .knknknknknknknnk...
  .knnnnnnnnnnnnnnk...
  .kkkkkkkkkkkkkkkk...
  zzkkzzzzzzzzzzkkzz..`);
