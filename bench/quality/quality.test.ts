import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, write } from '../../test/support/scratch.ts';
import { ablations } from './ablation.ts';
import { fused, recallAt } from './corpus.ts';
import { readLifeBench } from './lifebench.ts';
import { readLocomo } from './locomo.ts';

const file = (folder, name, value) => write(join(folder, name), JSON.stringify(value));

test('reads LoCoMo, mends its labels, and leaves out what has no answer', () => {
  const conversation = {
    speaker_a: 'A',
    session_1_date_time: '1:05 pm on 8 May, 2023',
    session_1: [
      { dia_id: 'D1:1', speaker: 'A', text: 'Look.', blip_caption: 'a kite' },
      { dia_id: 'D1:2', speaker: 'B', text: 'Nice.' },
    ],
  };
  const qa = [
    { question: 'both', category: 1, evidence: ['D:1:01; D1:2', 'D9:9'] },
    { question: 'missing', category: 2, evidence: ['D9:9'] },
    { question: 'adversarial', category: 5, evidence: ['D1:1'] },
  ];
  const [corpus] = readLocomo([file(scratch(), 'locomo10.json', [{ sample_id: 'one', conversation, qa }])]);
  expect(corpus.sessions).toMatchObject([
    [
      { role: 'user', text: 'A: Look. a kite', at: new Date(2023, 4, 8, 13, 5).getTime() },
      { role: 'assistant', text: 'B: Nice.' },
    ],
  ]);
  expect(corpus.questions).toEqual([{ query: 'both', evidence: ['D1:1', 'D1:2'] }]);
  expect(() => readLocomo([file(scratch(), 'locomo10.json', [{}])])).toThrow(/locomo10\.json is not in.*sample_id/);
});

test('reads LifeBench as a session a day, without the summaries', () => {
  const person = scratch();
  const records = {
    agent_chat: [{ phone_id: 1, date: '2025-01-02', conversation: { 'turn 1': { user: { content: '怎么修' } } } }],
    note: [{ phone_id: 1, datetime: '2025-01-02 08:00:00', title: '漏水', content: '阳台', summarized_info: '概要' }],
    photo: [{ phone_id: 2, datetime: '2025-01-03 08:00:00', caption: '水管', ocrText: '无' }],
  };
  for (const kind of ['agent_chat', 'calendar', 'call', 'note', 'photo', 'push', 'sms'])
    file(person, `phone_data/${kind}.json`, records[kind] ?? []);
  const asked = [{ question: '哪里漏水', evidence: [{ type: 'note', id: 1 }] }];
  const [{ sessions, questions }] = readLifeBench([file(person, 'QA/QA_clean.json', asked)]);
  expect(sessions.map((day) => day.map(({ text }) => text))).toEqual([['漏水。阳台', '怎么修'], ['水管']]);
  expect(questions).toEqual([{ query: '哪里漏水', evidence: ['note:1'] }]);
});

test('recall counts each piece of evidence once, and fusion favours what both lists hold', () => {
  expect(recallAt(3, ['a', 'a', 'x', 'b'], ['a', 'b'])).toBe(0.5);
  expect(fused(['a', 'b'], ['c', 'b'])[0]).toBe('b');
});

test('a weight that no stage lists gets a row of its own', () => {
  const candidates = [
    { id: 'a', values: { keyword: 1 } },
    { id: 'b', values: { vector: 0.5, novel: 1 } },
  ];
  expect(ablations(candidates, { keyword: 1, vector: 1, novel: 1 })).toMatchObject({
    'keywords alone': ['a'],
    'all stages': ['b', 'a'],
    'without novel': ['a', 'b'],
  });
});
