import { says } from '../language/cues.ts';
import { isUnconfirmed, type Memory } from '../records.ts';
import type { Settings } from '../settings.ts';
import { DAY_MS } from '../store/tables/projects.ts';
import { DECAY } from '../tuning.ts';

function halfLifeOf(memory: Memory, { halfLife }: Settings): number {
  if (memory.pinned) return Infinity;
  if (memory.provisional) return DECAY.provisionalHalfLife;
  if (isUnconfirmed(memory)) return DECAY.unconfirmedHalfLife;
  if (memory.type !== 'pitfall' && says(memory.content, 'standing')) return Infinity;
  return halfLife[memory.type] ?? DECAY.halfLife[memory.type];
}

/**
 * From 1 for a memory just said or used, halving with each half-life. Time is counted in the days on which its
 * project was worked on, so a project that is put down for a year loses nothing.
 */
export function freshness(memory: Memory, activeDays: number[], settings: Settings): number {
  const lastUsed = Math.floor(Math.max(memory.stated_at, memory.last_accessed ?? 0) / DAY_MS);
  const idleDays = activeDays.length - 1 - activeDays.findLastIndex((day) => day <= lastUsed);
  return idleDays ? 0.5 ** (idleDays / halfLifeOf(memory, settings)) : 1;
}
