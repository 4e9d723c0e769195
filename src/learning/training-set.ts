// Reads training/, whose README gives the format.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Exchange, exchangeOf } from '../capture/exchange.ts';
import { labelled } from '../capture/spans.ts';
import type { MemoryType, Turn } from '../records.ts';
import { packageRoot } from '../system/paths.ts';

interface TalkLine {
  new?: boolean;
  user: string;
  error?: string;
  reply: string;
  id?: string;
  keep?: MemoryType;
  replaces?: string;
  repeats?: string;
}

export interface Labelled extends Pick<TalkLine, 'id' | 'keep' | 'replaces' | 'repeats'> {
  exchange: Exchange;
  previous: Exchange | undefined;
  /** The stretches that carry what lasts, in the prompt and in the reply. */
  marked: { person: string[]; claude: string[] };
}

export interface LabelledPrompt {
  prompt: string;
  before?: { user: string; reply: string };
  /** The ids of the exchanges that bear on it. */
  needs?: string[];
}

export interface TrainingProject {
  name: string;
  talk: Labelled[];
  prompts: LabelledPrompt[];
}

export interface LabelledPair {
  relation: 'changes' | 'distinct' | 'repeats';
  type: MemoryType;
  earlier: string;
  later: string;
}

/** A dictated memory, a prompt on which it bears, and one on which it does not. */
export interface LabelledNote {
  note: string;
  needs: string;
  unrelated: string;
}

export interface TrainingSet {
  projects: TrainingProject[];
  pairs: LabelledPair[];
  notes: LabelledNote[];
}

const FOLDER = join(packageRoot, 'training');
const linesIn = <T>(...path: string[]): T[] =>
  readFileSync(join(FOLDER, ...path), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const markedIn = (text: string): string[] => [...text.matchAll(/⟦([^⟧]*)⟧/g)].map((match) => match[1]!);

function talkOf(project: string): Labelled[] {
  let [sessions, seq, n] = [0, 0, 0];
  let previous: Exchange | undefined;
  return linesIn<TalkLine>('projects', `${project}.talk.jsonl`).map(({ user, error, reply, new: isNew, ...labels }) => {
    if (isNew) [sessions, seq, previous] = [sessions + 1, 0, undefined];
    const exchange = seq;
    const said: [Turn['role'], string | undefined][] = [
      ['user', user],
      ['error', error && `$ run\n${error}`],
      ['assistant', reply],
    ];
    const turns = said.flatMap(([role, text]): Turn[] => {
      if (!text) return [];
      const place = {
        n: ++n,
        id: `${project} ${n}`,
        project,
        session: `${project} ${sessions}`,
        seq: seq++,
        exchange,
        at: n * 60_000,
      };
      return [{ ...place, role, quotable: true, ...labelled(text.replace(/[⟦⟧]/g, ''), role) }];
    });
    const example = {
      ...labels,
      exchange: exchangeOf(turns),
      previous,
      marked: { person: markedIn(user), claude: markedIn(reply) },
    };
    previous = example.exchange;
    return example;
  });
}

const every = <T>(stride: number, all: T[]): T[] => all.filter((_, i) => i % stride === 0);

export function trainingProjects(stride = 1): TrainingProject[] {
  const names = readdirSync(join(FOLDER, 'projects')).flatMap((file) => /^(.*)\.talk\.jsonl$/.exec(file)?.[1] ?? []);
  return every(stride, names.sort()).map((name) => ({
    name,
    talk: talkOf(name),
    prompts: linesIn('projects', `${name}.prompts.jsonl`),
  }));
}

/** The training set, or every `stride`th project, pair and note of it. */
export function trainingSet(stride = 1): TrainingSet {
  const pairs = ['en', 'zh'].flatMap((language) => linesIn<LabelledPair>(`pairs.${language}.jsonl`));
  return {
    projects: trainingProjects(stride),
    pairs: every(stride, pairs),
    notes: every(stride, linesIn('notes.jsonl')),
  };
}
