import { type Context, modelFor } from '../../context.ts';
import { entitiesIn } from '../../language/entities.ts';
import { jointProbability } from '../../learning/linear.ts';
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
    changes: jointProbability(modelFor(context, 'changes'), neighbour.factors),
    repeats: isVerbatim(candidate.content, neighbour.memory.content)
      ? 2
      : jointProbability(modelFor(context, 'repeats'), neighbour.factors),
  }));

  // Two things said in one breath do not contradict each other.
  const sameBreath = ({ source_turn }: Memory): boolean =>
    source_turn !== null && source_turn === candidate.evidence?.[0]?.turn;
  for (const neighbour of judged.sort((a, b) => b.repeats - a.repeats || b.memory.stated_at - a.memory.stated_at)) {
    const { memory, changes, repeats } = neighbour;
    const apart =
      neighbour.contrast || Boolean(candidate.package && memory.package && candidate.package !== memory.package);
    // A merge drops the candidate's words, so it must bring no value of its own.
    const addsNothing = repeats > 1 || !neighbour.bringsValue;
    const comparable =
      !apart && !sameBreath(memory) && memory.project === candidate.project && !candidate.stands?.includes(memory.id);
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
