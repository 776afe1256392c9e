import { sprite } from "./pixels.tsx";

export const RUG = sprite(`
  ..VVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVV..
  wwVvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvVww
  ${`..VvVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVvV..
  wwVvVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVvVww `.repeat(3)}
  ..VvVVVVVVvVVVVVVVvVVVVVVVVvvVVVVVVVVvVVVVVVVvVVVVVVvV..
  wwVvVVVVVvVvVVVVVvVvVVVVVVvVVvVVVVVVvVvVVVVVvVvVVVVVvVww
  ..VvVVVVVVvVVVVVVVvVVVVVVVVvvVVVVVVVVvVVVVVVVvVVVVVVvV..
  wwVvVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVvVww
  ..VvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvV..
  wwVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVVww`);

export const SOFA = sprite(`
  .....kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk.....
  ....kcccccccccccccccCCccccccccccccccck....
  ...kccccccccccccccccCCcccccccccccccccck...
  ...kcckkkkkkkcccccccCCcccccccccccccccck...
  ...kcckyyyyykcccccccCCccccccccckkkkkcck...
  ...kcckywyyykcccccccCCcccccccckpppppkck...
  .kkkkckyyyyykcccccccCCcccccccckpwpppkkkkk.
  kcccckkyyyyokcccccccCCcccccccckpppppkcccck
  kcccckkyyoookCCCCCCCCCCCCCCCCCkpppppkcccck
  kCCCCkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkCCCCk
  kCccCkccccccccccccccCCcccccccccccccckCccCk
  kCccCkccccccccccccccCCcccccccccccccckCccCk
  kCccCkccccccccccccccCCcccccccccccccckCccCk
  kCccCkCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCkCccCk
  kCccCkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkCccCk
  kCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCCk
  .kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk.
  .zxxzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzxxz.`);

export const CABINET = sprite(`
  .xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx.
  xttttttttttttttttttttttttttttttttttttx
  xttttttttttttttttttttttttttttttttttttx
  xttttttttttttttttttttttttttttttttttttx
  xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  .xuuuuuuuuuuuxuuuuuuuuuuxuuuuuuuuuuux.
  .xuuuuuuuuutuxuuuttttuuuxutuuuuuuuuux.
  .xuuuuuuuuutuxuuuuuuuuuuxutuuuuuuuuux.
  .xuuuuuuuuuuuxxxxxxxxxxxxuuuuuuuuuuux.
  .xuuuuuuuuuuuxuuuuuuuuuuxuuuuuuuuuuux.
  .xuuuuuuuuuuuxuuuttttuuuxuuuuuuuuuuux.
  .xuuuuuuuuuuuxuuuuuuuuuuxuuuuuuuuuuux.
  zxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxz
  zzxxzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzxxzz`);

export const COFFEE = sprite(`
  ...ww.ww.........................
  ...ww.ww.........................
  .kkkkkkkkkkkkkk..................
  kpwppppppppppppk.................
  kppppppppppppppk.................
  kmmmmmmmmmmmmmmk.................
  kmgmymmmmmmkwkmk.................
  knnnnnnnnnnnnnnk.......kkkkk.....
  knkkknnkkkkkkknk......kwwwwwk....
  knkkkxkkkkkkkknk.....kwwwwwwwk...
  knkkkxkkkkkkkknk.....kwpppppwk...
  knkkwwwwkkkkkknk.....kwtttttwk...
  knkkwwwkkkkkkknk.....kwxxxxxwk...
  kmmmmmmmmmmmmmmk....kkkkkkkkkkk..
  kkkkkkkkkkkkkkkkz...zzzzknkzzzz..`);

export const AQUARIUM = sprite(`
  .kkkkkkkkkkkkkkkkkkkkkkkkkkkkkk.
  knnnnnnnnnnnnnnnnnnnnnnnnnnnnnnk
  kwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwk
  kbbbbbbbbbbbbbbbwbbbbbbbbbbbbbbk
  kbwbbbbbbbbbbbbbbbbbbbbbbbbbbbbk
  kbwbbbbbobbooobbwbbbbbbbbbHbbbbk
  kbbbbbbbooowookobbbbbbbbbbGHbbbk
  kbbGbbbbobbooobbbbbbbbbbbbbHbbbk
  kbbGHbbbbbbbbbbbbbbyybybbbGHbHbk
  kbbbHbGbbbbbbbbbbbkyyyybbbGbbGbk
  kbbGHbGbbbbbbbbbbbbyybybbbGHGHbk
  kbbGbGHbbbbbpbpbbbbbbbbbbbbHGbbk
  kbbHGHbbbbbbpppbbbbnnnbbbbGHHbbk
  ktttttttuttttpttttnnnnntttttuttk
  kttutttttttttttutttttttttttttttk
  .kkkkkkkkkkkkkkkkkkkkkkkkkkkkkk.`);

export const ARCADE = sprite(`
  .kkkkkkkkkkkkkkkk.
  kCppppppppppppppCk
  kCpyypyyypypyyypCk
  kCppppppppppppppCk
  kCkkkkkkkkkkkkkkCk
  kCkppppyyyyggggkCk
  kCkbbbbssssppppkCk
  kCksssssssssssskCk
  kCksssssswssssskCk
  kCksssssssssssskCk
  kCksssssssssssskCk
  kCkssswwwwssssskCk
  kCkkkkkkkkkkkkkkCk
  kCmmmpmmmmmmmmmmCk
  kmmmmkmmmmymgmmmmk
  kmmmkkkmmmmmmmmmmk
  knnnnnnnnnnnnnnnnk
  .kCccccccccccccCk.
  .kCccccccccccccCk.
  .kCcccckkkkccccCk.
  .kCcccckyykccccCk.
  .kCcccckkkkccccCk.
  .kCccccccccccccCk.
  .kCppppppppppppCk.
  .kCyyyyyyyyyyyyCk.
  .kCccccccccccccCk.
  .kCccccccccccccCk.
  zkkkkkkkkkkkkkkkkz
  zzzzzzzzzzzzzzzzzz`);
