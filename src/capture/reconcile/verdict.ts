import { type Context, modelFor } from '../../context.ts';
import { entitiesIn } from '../../language/entities.ts';
import { jointProbability, logit, probability, sigmoid } from '../../learning/linear.ts';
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

/** How likely it is that the later of the two makes the earlier untrue. */
function changeBelief(
  context: Context,
  { factors: [subject, value], announced, stated, plainSwap }: Neighbour,
): number {
  const model = modelFor(context, 'changes');
  const { announcement } = RECONCILE;
  const manner = announced ? announcement : stated ? 0 : -announcement;
  const belief = probability(model, subject) ** RECONCILE.subjectPower * sigmoid(logit(model, value) + manner);
  return plainSwap ? Math.max(belief, RECONCILE.plainSwap) : belief;
}

function relationOf(context: Context, candidate: Candidate, neighbour: Neighbour): keyof Verdict | undefined {
  const { memory } = neighbour;
  const { thresholds } = context.settings;
  const apart =
    neighbour.contrast || Boolean(candidate.package && memory.package && candidate.package !== memory.package);
  if (!apart && (neighbour.plainRepeat || isVerbatim(candidate.content, memory.content))) return 'repeats';
  const changes = changeBelief(context, neighbour);
  // A merge drops the candidate's words, so it must bring no value of its own.
  const repeats =
    apart || neighbour.bringsValue ? 0 : jointProbability(modelFor(context, 'repeats'), neighbour.factors);
  if (repeats > changes && repeats >= (thresholds.reinforce[memory.type] ?? RECONCILE.reinforce[memory.type]))
    return 'repeats';

  const sameBreath = memory.source_turn !== null && memory.source_turn === candidate.evidence?.[0]?.turn;
  if (!apart && !sameBreath && memory.project === candidate.project && !candidate.stands?.includes(memory.id)) {
    const isSure =
      changes - (candidate.tentative ? RECONCILE.tentativeMargin : 0) >=
      (thresholds.supersede[memory.type] ?? RECONCILE.supersede[memory.type]);
    const isSignalled = candidate.tentative ? neighbour.announced || neighbour.plainSwap : neighbour.conflicting;
    if (isSure && isSignalled && mayOverrule(candidate, neighbour)) return 'contradicts';
    if (changes >= RECONCILE.doubt && memory.status === 'active') return 'doubts';
  }
  const sharesName = entitiesIn(memory.content).some((entity) => entitiesIn(candidate.content).includes(entity));
  return memory.status === 'active' && (sharesName || neighbour.similarity >= RECONCILE.linkSimilarity)
    ? 'related'
    : undefined;
}

export function verdictOn(context: Context, candidate: Candidate, neighbours: Neighbour[]): Verdict {
  const groups = Map.groupBy(neighbours, (neighbour) => relationOf(context, candidate, neighbour));
  const memories = (relation: keyof Verdict): Memory[] => groups.get(relation)?.map(({ memory }) => memory) ?? [];
  const [repeats] = memories('repeats').sort((a, b) => b.stated_at - a.stated_at);
  return { repeats, contradicts: memories('contradicts'), doubts: memories('doubts'), related: memories('related') };
}

/** A guess does not overrule what is known, nor an inference what the person has pinned. */
function mayOverrule(candidate: Candidate, { memory, candidateFirst }: Neighbour): boolean {
  const [earlier, later] = candidateFirst ? [candidate, memory] : [memory, candidate];
  if (earlier.pinned && later.origin !== 'manual') return false;
  return !isUnconfirmed(later) || isUnconfirmed(earlier);
}
