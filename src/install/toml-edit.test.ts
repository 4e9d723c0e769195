import * as fc from 'fast-check';
import { parse, stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { tomlFile } from './toml-edit.ts';

const VALUE = { command: 'C:\\张 三\\"node".exe', args: ['mcp'] };
const { add, remove } = tomlFile('config.toml', '', ['servers', 'stet'], VALUE);

const settings = fc.record(
  { model: fc.string(), servers: fc.record({ mine: fc.record({ args: fc.array(fc.string()) }) }), n: fc.integer() },
  { requiredKeys: [] },
);
const saved = fc
  .tuple(
    settings,
    fc.constantFrom('', '\ufeff', '# [servers.stet]\n'),
    fc.constantFrom('', '\n', '\n\n', '\n# last'),
    fc.constantFrom('\n', '\r\n'),
  )
  .map(([value, start, end, eol]) => (start + stringify(value).trim() + end).replaceAll('\n', eol));

test('adding is idempotent, and removing gives back every byte', () => {
  fc.assert(
    fc.property(saved, (text) => {
      const added = add(text);
      expect(parse(added.replace('\ufeff', '')).servers.stet).toEqual(VALUE);
      expect(add(added)).toBe(added);
      expect(remove(added)).toBe(text);
    }),
  );
});

test("keeps what was written after it, and takes its own subtables and an older set-up's table away", () => {
  const later = '\n# Mine\n[servers.stetson]\nn = 1\n';
  expect(remove(`${add('a = 1\n')}\n[servers.stet.tools.search]\nask = false\n${later}`)).toBe(`a = 1\n${later}`);
  expect(add('[servers.stet]\ncommand = "old"\n')).toBe(add(''));
});

test.each(['a = ', 'servers = { mine = {} }', 'servers = 1', '[servers]\nstet = { command = "x" }'])(
  'refuses %s',
  (text) => {
    expect(() => add(text)).toThrow('nothing was changed');
  },
);
