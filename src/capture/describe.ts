// What can be told about a memory from its words.
import { cuesIn, says } from '../language/cues.ts';
import { entitiesIn } from '../language/entities.ts';
import { plain, sentencesOf } from '../language/sentences.ts';
import { clip } from '../language/size.ts';
import { type Features, flags, logit, wordBag } from '../learning/linear.ts';
import { WORD_WEIGHTS } from '../learning/weights.ts';
import { LIMITS } from '../limits.ts';
import { MEMORY_TYPES, type MemoryType } from '../records.ts';
import { JUDGE } from '../tuning.ts';
import { looksLikeError, tellingLines } from './error-digest.ts';
import type { Exchange } from './exchange.ts';

const TAGS = 5;

export function typeFeatures(content: string, byPerson: boolean): Features {
  const cues = cuesIn(content, [
    'standing',
    'cause',
    'fix',
    'complaint',
    'choice',
    'change',
    'negation',
    'everywhere',
    'correction',
  ]);
  return { values: { ...flags('says', cues), byClaude: !byPerson }, bags: [wordBag('text', content)] };
}

export function typeOf(content: string, byPerson = true): MemoryType {
  const features = typeFeatures(content, byPerson);
  const namesTrouble =
    !byPerson || cuesIn(content, ['cause', 'fix', 'complaint']).length > 0 || looksLikeError(content);
  const scores = MEMORY_TYPES.map((type) =>
    type === 'pitfall' && !namesTrouble ? -Infinity : logit(WORD_WEIGHTS.model(type), features),
  );
  return MEMORY_TYPES[scores.indexOf(Math.max(...scores))]!;
}

export function tagsOf(content: string): string[] {
  return entitiesIn(content)
    .filter((entity) => entity.length <= LIMITS.tagCharacters)
    .slice(0, TAGS);
}

/** Only a preference stated for all of the person's work is global. A fact about "all the repos" is not. */
export function isStatedForAllWork(content: string): boolean {
  if (!says(content, 'everywhere')) return false;
  const features = typeFeatures(content, true);
  const [preference, ...others] = (['preference', 'fact', 'pitfall'] as const).map((type) =>
    logit(WORD_WEIGHTS.model(type), features),
  );
  return preference! > Math.max(...others);
}

/** What was going on when a memory came up, less what the memory itself says. Later prompts resemble this more. */
export function situationOf({ prompt, reply, output }: Exchange, content: string): string {
  const rest = (text: string, tokens: number): string =>
    clip(
      sentencesOf(text)
        .map((sentence) => plain(sentence.text))
        .filter((sentence) => !content.includes(sentence))
        .join(' '),
      tokens,
    );
  const share = JUDGE.situationTokens / 3;
  const error = looksLikeError(output) ? clip(tellingLines(output).join('\n'), share * 1.5) : '';
  return [rest(prompt, share), error, rest(reply, share)].filter(Boolean).join('\n');
}
