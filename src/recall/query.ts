import { pieceOptions, piecesOf } from '../capture/embed.ts';
import { looksLikeError, tellingLines } from '../capture/error-digest.ts';
import { labelled, proseOf } from '../capture/spans.ts';
import type { Context } from '../context.ts';
import { says } from '../language/cues.ts';
import { entitiesIn } from '../language/entities.ts';
import { type Language, languageOf } from '../language/fold.ts';
import { clip, tokensOf } from '../language/size.ts';
import { termsOf } from '../language/terms.ts';
import { normalised, plus } from '../models/vectors.ts';
import { EMBEDDING } from '../tuning.ts';
import type { Probe } from './retrieve.ts';

/** What a session was doing just before a prompt. Its text is redacted. */
export interface Recent {
  /** The last prompt and the last reply. */
  texts: string[];
  /** The files being worked on. */
  files: string[];
}

export interface Query extends Probe {
  text: string;
  language: Language;
  entities: string[];
  /** The lines that name a fault, if the prompt holds one. */
  error: string;
  asks: boolean;
  asksWhy: boolean;
  before: Probe | undefined;
  /** How much the turns before count: from 1 for "那这个怎么改" down towards 0 for a prompt that says it all. */
  leaning: number;
  files: string[];
}

const MOST_TERMS = 120;
const CONTEXT_TERMS = 50;
/** The length in tokens at which a prompt leans half on what came before. */
const HALF_LEANING = 14;

const distinctTerms = (text: string, most: number): string[] => [...new Set(termsOf(text))].slice(0, most);

/** Embedding starts here and is awaited later. If it fails or is late, recall goes on by keyword. */
function started(vectors: Promise<Float32Array[]> | undefined): Promise<Float32Array | undefined> {
  const vector = Promise.resolve(vectors).then((all) => all && normalised(all.reduce((sum, next) => plus(sum, next))));
  vector.catch(() => {});
  return vector;
}

export function promptQuery({ space }: Context, text: string, recent: Recent = { texts: [], files: [] }): Query {
  const { content, spans } = labelled(text, 'user');
  const prose = proseOf({ content, spans });
  const pasted = spans.map(([start, end]) => content.slice(start, end)).join('\n');
  const error = looksLikeError(pasted) ? tellingLines(pasted).join('\n') : '';
  // The model reads only the start, so the person's own words and the error go first.
  const gist = [error ? clip(prose, EMBEDDING.promptTokens / 2) : prose, error || pasted].filter(Boolean).join('\n');
  const vector = started(space?.embed([gist], { maxTokens: EMBEDDING.promptTokens, urgent: true }));
  const leaning = 1 / (1 + (tokensOf(gist) / HALF_LEANING) ** 2);
  const earlier = leaning > 0.2 ? recent.texts.map((turn) => piecesOf(turn)[0]!) : [];
  return {
    text: gist,
    terms: distinctTerms(gist, MOST_TERMS),
    vector,
    language: languageOf(prose || content),
    entities: entitiesIn(content),
    error: error || (says(prose, 'complaint') ? prose : ''),
    asks: says(prose, 'question'),
    asksWhy: says(prose, 'why'),
    // These are the pieces that were embedded when the turns were stored, so their vectors are usually at hand.
    before: earlier.length
      ? {
          terms: distinctTerms(earlier.join('\n'), CONTEXT_TERMS),
          vector: started(space?.embed(earlier, pieceOptions(true))),
        }
      : undefined,
    leaning,
    files: recent.files,
  };
}

export function searchProbe({ space }: Context, text: string, meaning: string = text): Probe {
  return {
    terms: distinctTerms(text, MOST_TERMS),
    vector: started(space?.embed([meaning], { maxTokens: EMBEDDING.searchTokens, urgent: true })),
  };
}
