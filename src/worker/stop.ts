import { setTimeout as sleep } from 'node:timers/promises';
import { StetError } from '../system/errors.ts';
import { isLocked, kill } from './lock.ts';
import { readCard } from './protocol.ts';

const GRACE_MS = 8000;

/**
 * Returns when the worker has gone, or false if there was none. `ask` says whether it reached the worker.
 * The lock tells of a worker that is still starting or no longer listens, as its socket cannot.
 */
export async function stopWorker(home: string, ask: () => Promise<boolean>): Promise<boolean> {
  const card = readCard(home);
  if (!card || !isLocked(home)) return false;
  const isThere = (): boolean => (readCard(home) ?? card).pid === card.pid && isLocked(home);
  let asked = false;
  for (const started = Date.now(); isThere(); await sleep(15)) {
    if (!asked) asked = await ask();
    if (Date.now() - started > 2 * GRACE_MS)
      throw new StetError('unavailable', `The worker, process ${card.pid}, could not be ended.`);
    if (Date.now() - started > GRACE_MS) kill(card);
  }
  return true;
}
