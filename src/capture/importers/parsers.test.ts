import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { confidence, date } from './fields.ts';
import { recordsIn } from './json.ts';
import { parseMarkdown } from './markdown.ts';

const objects = fc.array(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 }), { maxLength: 5 });
const plain = (value) => JSON.parse(JSON.stringify(value));
const chunked = (text, size) => text.match(new RegExp(`[\\s\\S]{1,${size}}`, 'g')) ?? [];
const texts = (source) => parseMarkdown(source).statements.map(({ text }) => text);

test('JSON records read the same in every layout, line ending and size of chunk', () => {
  const layouts = fc.constantFrom(
    (list) => JSON.stringify(list),
    (list) => JSON.stringify(list, null, 2),
    (list) => list.map((record) => JSON.stringify(record)).join('\n\n'),
    (list) => list.map((record) => JSON.stringify(record, null, '\t')).join('\n'),
  );
  fc.assert(
    fc.property(
      objects,
      layouts,
      fc.constantFrom('\n', '\r\n', '\r'),
      fc.integer({ min: 1, max: 50 }),
      (list, lay, end, size) => {
        const read = [...recordsIn(chunked(lay(list).replaceAll('\n', end), size))];
        expect(read.map(({ value }) => value)).toEqual(plain(list));
      },
    ),
  );
});

test('a line that is cut anywhere is reported at its place, and costs no other', () => {
  fc.assert(
    fc.property(objects, objects, fc.nat(), (before, after, cut) => {
      const whole = JSON.stringify({ content: 'a "b" {c}', tags: [{ d: 1 }] });
      const lines = [...before.map((r) => JSON.stringify(r)), whole.slice(0, 1 + (cut % (whole.length - 1)))];
      const read = [...recordsIn([[...lines, ...after.map((r) => JSON.stringify(r))].join('\r\n')])];
      expect(read.flatMap(({ value }) => value ?? [])).toEqual(plain([...before, ...after]));
      expect(read.filter(({ fault }) => fault).map(({ place }) => place)).toEqual([`line ${lines.length}`]);
    }),
  );
});

test('a record past the limit is refused, and the next is read', () => {
  const read = [...recordsIn(chunked(`[{"a":"${'x'.repeat(100)}"},7,{"b":1}]`, 16), 50)];
  expect(read).toEqual([
    { place: 'line 1', fault: expect.stringContaining('at most') },
    { place: 'line 1, record 2', fault: 'not a JSON object' },
    { place: 'line 1, record 3', value: { b: 1 } },
  ]);
});

test('any text can be read, and nothing private comes out of Markdown', () => {
  const pieces = [
    '\n',
    '\n\n',
    '- ',
    '  ',
    '# ',
    '```',
    '---',
    '===',
    '|',
    '|-|',
    ':',
    '<!--',
    '-->',
    '> ',
    'a',
    '字',
    '{',
    '}',
    '"',
    '\\',
  ];
  const soup = fc.array(fc.constantFrom(...pieces), { maxLength: 40, size: 'max' }).map((list) => list.join(''));
  fc.assert(
    fc.property(soup, soup, soup, (a, b, c) => {
      const { statements, body } = parseMarkdown(`x\n${a}<PRIVATE>${b}hidden${b}</private>${c}`);
      expect(JSON.stringify([statements, body])).not.toMatch(/hidden|\\u0000/);
      for (const { line, lastLine } of statements) expect(lastLine).toBeGreaterThanOrEqual(line);
      for (const { value, fault } of recordsIn([a, b, c])) expect(value ?? fault).toBeDefined();
    }),
    { numRuns: 1000 },
  );
});

test('each bullet is a statement, however the list is typed and saved', () => {
  const sentence = fc.stringMatching(/^[A-Za-z中文]{1,8}( [a-z]{1,8}){0,4}\.$/);
  const style = fc.record({
    marker: fc.constantFrom('- ', '* ', '+   ', '1. ', '2) ', '• ', '- [ ] ', '-\t', '3、', '  - '),
    end: fc.constantFrom('\n', '\r\n', '\r', '\n\n', '  \n'),
    top: fc.constantFrom(
      '',
      '\n\n',
      '# Notes\n',
      '\n**My notes**\n\n',
      '项目笔记\n',
      'Notes\n=====\n',
      '---\ntitle: Notes\n---\n',
      '<!-- a\nb -->\n',
    ),
  });
  fc.assert(
    fc.property(fc.array(sentence, { minLength: 1 }), style, (list, { marker, end, top }) => {
      expect(texts(top + list.map((text) => marker + text).join(end))).toEqual(list);
    }),
  );
});

test('a statement keeps what it needs to be read alone', () => {
  const source = [
    '# Shop',
    'Prices are kept',
    'in cents.',
    '',
    'Never:',
    '- push to main',
    '- edit a migration',
    '  - even a new one',
    '',
    '## Ports',
    '| Service | Port |',
    '|---|--:|',
    '| api | 8443 |',
    '',
    'Seed it with:',
    '',
    '```sh',
    '# all of it',
    '',
    'make seed',
    '```',
    '![logo](logo.png)',
    '',
    '连接池上限',
    '是二十。',
  ];
  expect(texts(source.join('\n'))).toEqual([
    'Prices are kept in cents.',
    'Never: push to main',
    'Never: edit a migration\n- even a new one',
    'Service: api; Port: 8443',
    'Seed it with:\n```sh\n# all of it\n\nmake seed\n```',
    '连接池上限是二十。',
  ]);
});

test('a bare title is told from a short note by what follows it', () => {
  expect(parseMarkdown('Shop notes\n\nPrices are in cents.')).toMatchObject({ titles: [1], statements: [{ line: 3 }] });
  expect(texts('Use pnpm\n\nNo ORM')).toEqual(['Use pnpm', 'No ORM']);
});

test('dates and confidences are read as written, and doubtful ones are refused', () => {
  const moment = Date.parse('2026-03-04T05:06:07Z');
  for (const text of [
    '2026-03-04T05:06:07Z',
    '2026-03-04 13:06:07+0800',
    '2026/3/4 5:06:07 UTC',
    moment,
    moment / 1000,
  ])
    expect(date.parse(text)).toBe(moment);
  expect(date.parse('2026年3月4日')).toBe(new Date(2026, 2, 4).getTime());
  for (const text of ['03/04/2026', '2026-02-30', '2026-03-04 5:06 PM', 20260304, 'soon'])
    expect(date.safeParse(text).error.message).toContain('write a date as');
  expect(['High', '0.5', '80%', 1].map((text) => confidence.parse(text))).toEqual([0.9, 0.5, 0.8, 1]);
  for (const text of [80, -1, '0,5', 'constructor']) expect(confidence.safeParse(text).success).toBe(false);
});
