import { type Context, modelFor } from '../../context.ts';
import { entitiesIn } from '../../language/entities.ts';
import { probability } from '../../learning/linear.ts';
import { isUnconfirmed, type Memory } from '../../records.ts';
import { RECONCILE } from '../../tuning.ts';
import type { Candidate } from '../candidate.ts';
import type { Neighbour } from './neighbours.ts';
import { isVerbatim } from './pair.ts';

/** How a candidate stands to what is known. */
export interface Verdict {
  /** The memory that it says again. */
  repeats: Memory | undefined;
  /** Memories that cannot be true beside it. Of each pair, the one said last holds. */
  contradicts: Memory[];
  /** Memories that it may contradict. Both stay, for review. */
  doubts: Memory[];
  related: Memory[];
}

export function verdictOn(context: Context, candidate: Candidate, neighbours: Neighbour[]): Verdict {
  const { supersede, reinforce } = context.settings.thresholds;
  const verdict: Verdict = { repeats: undefined, contradicts: [], doubts: [], related: [] };
  const entities = entitiesIn(candidate.content);
  const judged = neighbours.map((neighbour) => ({
    ...neighbour,
    changes: probability(modelFor(context, 'changes'), neighbour.features),
    repeats: isVerbatim(candidate.content, neighbour.memory.content)
      ? 2
      : probability(modelFor(context, 'repeats'), neighbour.features),
  }));

  for (const neighbour of judged.sort((a, b) => b.repeats - a.repeats || b.memory.stated_at - a.memory.stated_at)) {
    const { memory, features, changes, repeats } = neighbour;
    const { values } = features;
    const apart =
      values.contrast || Boolean(candidate.package && memory.package && candidate.package !== memory.package);
    // A merge drops the candidate's words, so it must bring no value of its own.
    const addsNothing =
      repeats > 1 ||
      !(
        values.numberAdded ||
        values.numberSwapped ||
        values.nameSwapped ||
        values.valueSwapped ||
        values.subjectSwapped
      );
    const comparable = !apart && memory.project === candidate.project && !candidate.stands?.includes(memory.id);
    if (
      !apart &&
      addsNothing &&
      repeats >= (reinforce[memory.type] ?? RECONCILE.reinforce[memory.type]) &&
      repeats > changes
    )
      verdict.repeats ??= memory;
    else if (
      comparable &&
      changes >= (supersede[memory.type] ?? RECONCILE.supersede[memory.type]) &&
      mayOverrule(candidate, neighbour)
    )
      verdict.contradicts.push(memory);
    else if (memory.status !== 'active') continue;
    else if (comparable && changes >= RECONCILE.doubt) verdict.doubts.push(memory);
    else if (
      neighbour.similarity >= RECONCILE.linkSimilarity ||
      entitiesIn(memory.content).some((entity) => entities.includes(entity))
    )
      verdict.related.push(memory);
  }
  return verdict;
}

/** A guess does not overrule what is known, nor an inference what the person has pinned. */
function mayOverrule(candidate: Candidate, { memory, candidateFirst }: Neighbour): boolean {
  const [earlier, later] = candidateFirst ? [candidate, memory] : [memory, candidate];
  if (earlier.pinned && later.origin !== 'manual') return false;
  return !isUnconfirmed(later) || isUnconfirmed(earlier);
}
