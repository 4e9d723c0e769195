import { typeFeatures } from '../capture/describe.ts';
import { clauseFeatures } from '../capture/judge/draft.ts';
import { statementsOf } from '../capture/judge/sentences.ts';
import { clausesOf, plain } from '../language/sentences.ts';
import { MEMORY_TYPES } from '../records.ts';
import { PENALTIES } from '../tuning.ts';
import { type Example, fitClassifier } from './fit-linear.ts';
import type { TrainingSet } from './training-set.ts';
import type { Weights, WordModelName } from './weights.ts';

/** Whether a stretch of text is, or holds, or lies in, one that is marked. */
export function isMarked(text: string, marked: string[]): boolean {
  const bare = (words: string): string => plain(words).replace(/[^\p{L}\p{N}]/gu, '');
  const own = bare(text);
  return marked
    .map(bare)
    .some((mark) => mark.includes(own) || own.includes(mark.slice(0, 12)) || own.includes(mark.slice(-12)));
}

/** Fits the models that need no embedder: which sentences and clauses last, and of what type a memory is. */
export async function fitWordModels(weights: Weights<WordModelName>, { projects, pairs }: TrainingSet): Promise<void> {
  const talk = projects.flatMap((project) => project.talk);
  const sentences: Example[] = [];
  const clauses: Example[] = [];
  for (const { exchange, previous, marked } of talk) {
    for (const { text, byPerson, features } of statementsOf(exchange, previous)) {
      const label = isMarked(text, byPerson ? marked.person : marked.claude);
      sentences.push({ features, label });
      const parts = label && byPerson ? clausesOf(text) : [];
      parts.forEach((part, i) => {
        if (i > 0)
          clauses.push({
            features: clauseFeatures(part.text, i, parts.length),
            label: isMarked(part.text, marked.person),
          });
      });
    }
  }
  weights.set('sentence', await fitClassifier(sentences, PENALTIES.sentence));
  weights.set('clause', await fitClassifier(clauses, PENALTIES.sentence));

  const typed = [
    ...talk
      .filter(({ keep }) => keep)
      .map(({ keep, marked }) => ({
        type: keep,
        features: typeFeatures([...marked.person, ...marked.claude].join(' '), marked.person.length > 0),
      })),
    ...pairs.map(({ type, earlier }) => ({ type, features: typeFeatures(earlier, true) })),
    // A person may dictate a pitfall too.
    ...talk
      .filter(({ keep, marked }, i) => keep === 'pitfall' && marked.claude.length && i % 5 === 0)
      .map(({ keep, marked }) => ({ type: keep, features: typeFeatures(marked.claude.join(' '), true) })),
  ];
  for (const name of MEMORY_TYPES) {
    weights.set(
      name,
      await fitClassifier(
        typed.map(({ type, features }) => ({ features, label: type === name })),
        PENALTIES.sentence,
      ),
    );
  }
}
