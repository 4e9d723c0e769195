// A WebAssembly function, assembled here because JavaScript has no SIMD. It is ten times as quick as a plain loop.
//
//   dots(query, rows, end, width, out): for each `width` int8s from `rows` up to `end`,
//   store at `out` their int32 dot product with the int16s at `query`. `width` is a multiple of 16.

const [QUERY, ROWS, END, WIDTH, OUT, AT, ROW_END, SUM] = [0, 1, 2, 3, 4, 5, 6, 7];
const [I32, V128] = [0x7f, 0x7b];

const get = (local: number): number[] => [0x20, local];
const set = (local: number): number[] => [0x21, local];
const constant = (value: number): number[] => [0x41, value];
const simd = (op: number, ...rest: number[]): number[] => [0xfd, ...(op < 128 ? [op] : [op, 1]), ...rest];
const ADD = 0x6a;
const advance = (local: number, bytes: number): number[] => [...get(local), ...constant(bytes), ADD, ...set(local)];
const whileBelow = (a: number, b: number, body: number[]): number[] => [
  0x03,
  0x40,
  ...body,
  ...get(a),
  ...get(b),
  0x49,
  0x0d,
  0,
  0x0b,
];

/** v128.load8x8_s, v128.load, i32x4.dot_i16x8_s */
const eightProducts = (offset: number): number[] => [
  ...get(ROWS),
  ...simd(0x01, 0, offset),
  ...get(AT),
  ...simd(0x00, 0, offset * 2),
  ...simd(0xba),
];
const ADD_LANES = simd(0xae);
const lane = (index: number): number[] => [...get(SUM), ...simd(0x1b, index)];
const SPLAT = simd(0x11);
const STORE = [0x36, 2, 0];

const step = [
  ...eightProducts(0),
  ...eightProducts(8),
  ...ADD_LANES,
  ...get(SUM),
  ...ADD_LANES,
  ...set(SUM),
  ...advance(ROWS, 16),
  ...advance(AT, 32),
];
const row = [
  [constant(0), SPLAT, set(SUM)],
  [get(QUERY), set(AT)],
  [get(ROWS), get(WIDTH), ADD, set(ROW_END)],
  whileBelow(ROWS, ROW_END, step),
  [get(OUT), lane(0), lane(1), ADD, lane(2), ADD, lane(3), ADD, STORE],
  advance(OUT, 4),
].flat(2);

const sized = (bytes: number[]): number[] => [(bytes.length & 0x7f) | 0x80, bytes.length >> 7, ...bytes];
const section = (id: number, entries: number[][]): number[] => [id, ...sized([entries.length, ...entries.flat()])];
const name = (text: string): number[] => sized([...Buffer.from(text)]);

const MODULE = Uint8Array.from([
  ...[0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  ...section(1, [[0x60, 5, I32, I32, I32, I32, I32, 0]]),
  ...section(3, [[0]]),
  ...section(5, [[0, 1]]),
  ...section(7, [
    [...name('dots'), 0, 0],
    [...name('memory'), 2, 0],
  ]),
  ...section(10, [sized([2, 2, I32, 1, V128, ...whileBelow(ROWS, END, row), 0x0b])]),
]);

export interface DotProducts {
  memory: WebAssembly.Memory;
  dots(query: number, rows: number, end: number, width: number, out: number): void;
}

export function dotProducts(): DotProducts {
  return new WebAssembly.Instance(new WebAssembly.Module(MODULE)).exports as unknown as DotProducts;
}
