import { currentOf } from '../capture/reconcile/history.ts';
import type { Context } from '../context.ts';
import { termsOf } from '../language/terms.ts';
import { dot } from '../models/vectors.ts';
import type { Memory } from '../records.ts';
import { indexedText } from '../store/tables/memories.ts';
import { DEPTH, GATE } from '../tuning.ts';
import { KeywordScorer } from './bm25.ts';
import { searchProbe } from './query.ts';
import { Retrieval } from './retrieve.ts';

export interface ErrorMatch {
  memory: Memory;
  overlap: number;
  similarity: number;
}

/** Words that most errors have, and so tell none apart. */
const GENERIC = new Set(
  termsOf(
    'error fatal failed failure exception warning exit code command found not no cannot line file test tests npm run 错误 失败',
  ),
);
const FEWEST_TERMS = 2;

/** An error without what differs from one run to the next: folders, line numbers, ids. */
function signatureOf(lines: string): string {
  return lines.replace(
    /(?:[A-Za-z]:)?(?:[\\/][\w.@~-]+){2,}(?::\d+)*|\b(?=[\da-f]*\d)[\da-f]{7,}\b|\bline \d+|:\d{1,3}(?::\d+)?\b/g,
    ' ',
  );
}

/** The pitfalls that match a failed command, best first. An archived one counts: this is what it was kept for. */
export async function pitfallsFor(context: Context, project: string, digest: string): Promise<ErrorMatch[]> {
  const lines = digest.split('\n').slice(1).map(signatureOf);
  const telling = (text: string): string[] => [...new Set(termsOf(text))].filter((term) => !GENERIC.has(term));
  const probe = searchProbe(context, lines.join('\n'));
  const index = await Retrieval.open(context, { kind: 'memory', projects: [project] }, probe.terms);
  const keys = await index.candidates(probe, DEPTH.promptMemories);
  const [vector, vectors] = [await probe.vector, await index.vectors(keys)];
  const scorers = lines
    .map(telling)
    .filter((terms) => terms.length >= FEWEST_TERMS || terms.some((term) => term.length > 7))
    .map((terms) => new KeywordScorer(terms, { ...index.statistics, documents: index.statistics.documents + 50 }));

  const matches: ErrorMatch[] = [];
  for (const memory of await context.store.memories.byKeys(keys, [project])) {
    const overlap = Math.max(0, ...scorers.map((scorer) => scorer.coverage(indexedText(memory))));
    const similarity = Math.max(0, ...(vectors.get(memory.n) ?? []).map((own) => (vector ? dot(own, vector) : 0)));
    if (
      memory.type !== 'pitfall' ||
      (overlap < GATE.errorOverlap && (similarity < GATE.errorSimilarity || overlap < GATE.errorOverlap / 2))
    )
      continue;
    const current = await currentOf(context.store, memory);
    if (current.status === 'active' || current.status === 'archived')
      matches.push({ memory: current, overlap, similarity });
  }
  return matches.sort((a, b) => b.overlap + b.similarity - a.overlap - a.similarity);
}
