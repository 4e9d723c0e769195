// LifeBench: a folder for each person, with a year of their phone's records in Chinese.
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { Message } from '../setting.ts';
import { answerable, type Corpus, readAs } from './corpus.ts';

const KINDS = ['agent_chat', 'calendar', 'call', 'note', 'photo', 'push', 'sms'];
/** What was on the phone. `summarized_info` is left out: the set's makers wrote it with the events in view. */
const FIELDS = ['contactName', 'title', 'content', 'description', 'message_content', 'caption'];
const NOTHING = '无';

const Entry = z.record(z.string(), z.unknown());
type Entry = z.infer<typeof Entry>;
const Asked = z.object({
  question: z.string(),
  question_type: z.unknown().optional(),
  evidence: z.array(Entry).nullish(),
});

const within = (value: unknown, ...path: string[]): unknown =>
  path.reduce((outer, key) => (outer as Entry | undefined)?.[key], value);

function textOf(entry: Entry): string {
  const photo = [within(entry, 'location', 'poi'), entry.faceRecognition, entry.ocrText];
  const chat = Object.values(entry.conversation ?? {}).flatMap((exchange) =>
    ['user', 'assistant'].map((role) => within(exchange, role, 'content')),
  );
  return [...FIELDS.map((field) => entry[field]), ...photo.flat(), ...chat]
    .filter((part) => part && typeof part === 'string' && part !== NOTHING)
    .join('。');
}

/** Each record is a message, and each day a session. */
function daysOf(person: string): Message[][] {
  const messages = KINDS.flatMap((kind) =>
    readAs(z.array(Entry), join(person, 'phone_data', `${kind}.json`)).map(
      (entry): Message => ({
        id: `${kind}:${entry.phone_id}`,
        role: 'user',
        text: textOf(entry),
        at: Date.parse(String(entry.datetime ?? `${entry.date} 12:00`)),
      }),
    ),
  );
  const usable = messages.filter(({ text, at }) => text && at).sort((a, b) => a.at - b.at);
  return [...Map.groupBy(usable, ({ at }) => new Date(at).toDateString()).values()];
}

export function readLifeBench(files: string[]): Corpus[] {
  return files
    .filter((path) => basename(path) === 'QA_clean.json')
    .map((path) => {
      const person = dirname(dirname(path));
      return answerable({
        name: basename(person),
        sessions: daysOf(person),
        questions: readAs(z.array(Asked), path)
          .filter(({ question_type }) => question_type !== 'Unanswerable')
          .map(({ question, evidence }) => ({
            query: question,
            evidence: (evidence ?? []).map(({ type, id, phone_id }) => `${type}:${id ?? phone_id}`),
          })),
      });
    });
}
