import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withEntry, withoutEntry } from './json-edit.ts';

const isOurs = (element) => element?.by === 'stet';
const ENTRIES = [
  { path: ['hooks', 'Stop'], value: { by: 'stet', n: 1 }, isOurs },
  { path: ['hooks', 'Start'], value: { by: 'stet' }, isOurs },
  { path: ['servers', 'stet'], value: { command: 'C:\\张 三\\node.exe' } },
];
const add = (text, empties) => ENTRIES.reduce((so, entry) => withEntry(so, 'f', entry, empties), text);
const remove = (text, empties) => ENTRIES.reduce((so, entry) => withoutEntry(so, 'f', entry, empties), text);

const list = fc.array(fc.record({ by: fc.constant('me') }), { maxLength: 2 });
const settings = fc.record(
  {
    theme: fc.jsonValue({ maxDepth: 2 }),
    hooks: fc.record({ Stop: list, Other: list }, { requiredKeys: [] }),
    servers: fc.record({ mine: fc.string() }, { requiredKeys: [] }),
  },
  { requiredKeys: [] },
);
const saved = fc
  .tuple(
    settings,
    fc.constantFrom('', '\t', '    '),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\ufeff'),
    fc.constantFrom('', '\n\n'),
  )
  .map(([value, indent, eol, bom, end]) => bom + (JSON.stringify(value, null, indent) + end).replaceAll('\n', eol));

test('adding is idempotent, and removing gives back every byte', () => {
  fc.assert(
    fc.property(saved, (text) => {
      const empties = {};
      const added = add(text, empties);
      expect(JSON.parse(added.replace('\ufeff', '')).hooks.Stop.at(-1)).toEqual(ENTRIES[0].value);
      expect(add(added, empties)).toBe(added);
      expect(remove(added, empties)).toBe(text);
    }),
  );
});

test("replaces an older entry, and keeps what the person has put beside or inside Stet's", () => {
  const text = '{"hooks":{"Stop":[{"by":"stet","n":0},{"group":[{"by":"stet"},{"by":"me"}]}]}}';
  expect(JSON.parse(remove(add(text, {}), {}))).toEqual({ hooks: { Stop: [{ group: [{ by: 'me' }] }] } });
});

test.each(['{"a":1,}', '{"a": // why\n1}', '[]', '{"hooks":[]}', '{"hooks":{"Stop":{}}}'])('refuses %s', (text) => {
  expect(() => add(text, {})).toThrow('nothing was changed');
});
