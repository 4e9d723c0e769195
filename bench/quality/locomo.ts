// LoCoMo (snap-research/locomo): one JSON file of long conversations between two people.
import { basename } from 'node:path';
import { z } from 'zod';
import type { Message } from '../setting.ts';
import { answerable, type Corpus, readAs } from './corpus.ts';

const Line = z.object({
  dia_id: z.string(),
  speaker: z.string(),
  text: z.string(),
  blip_caption: z.string().optional(),
});
const Sample = z.object({
  sample_id: z.string(),
  conversation: z.record(z.string(), z.union([z.string(), z.array(Line)])),
  qa: z.array(z.object({ question: z.string(), category: z.number(), evidence: z.array(z.string()) })),
});

/** These questions have no answer in the conversation. */
const ADVERSARIAL = 5;

/** "1:56 pm on 8 May, 2023", in local time, as the dates in a query are. */
const startOf = (written: unknown): number => Date.parse(String(written).split(' on ').reverse().join(' '));

/** A label may hold several ids, a stray colon or a leading zero. */
const idsIn = (label: string): string[] =>
  (label.match(/\d+:\d+/g) ?? []).map((pair) => `D${pair.split(':').map(Number).join(':')}`);

function sessionsOf({ conversation }: z.infer<typeof Sample>): Message[][] {
  return Object.entries(conversation).flatMap(([name, lines]) => {
    if (typeof lines === 'string') return [];
    const start = startOf(conversation[`${name}_date_time`]);
    return [
      lines.map(({ dia_id, speaker, text, blip_caption }, place) => ({
        id: dia_id,
        role: speaker === conversation.speaker_a ? 'user' : 'assistant',
        text: [`${speaker}:`, text, blip_caption].join(' ').trim(),
        at: start + place * 1000,
      })),
    ];
  });
}

export function readLocomo(files: string[]): Corpus[] {
  return files
    .filter((path) => /^locomo\d*\.json$/.test(basename(path)))
    .flatMap((path) => readAs(z.array(Sample), path))
    .map((sample) =>
      answerable({
        name: sample.sample_id,
        sessions: sessionsOf(sample),
        questions: sample.qa
          .filter(({ category }) => category !== ADVERSARIAL)
          .map(({ question, evidence }) => ({ query: question, evidence: evidence.flatMap(idsIn) })),
      }),
    );
}
