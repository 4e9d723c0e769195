// The worker's process. Of all that start at once, the one that gets the lock stays.
import { setTimeout as sleep } from 'node:timers/promises';
import { recordFault } from '../system/faults.ts';
import { homeFolder, privateFolder } from '../system/paths.ts';
import { writeCard } from '../worker/address.ts';
import { isLocked, kill, takeLock } from '../worker/lock.ts';
import { HEARTBEAT_MS, looksHung, readCard } from '../worker/protocol.ts';

const home = privateFolder(homeFolder());
process.title = 'stet-worker';
process.umask(0o077);
process.on('unhandledRejection', (error) => recordFault(home, 'worker', error));
process.on('uncaughtException', (error) => {
  recordFault(home, 'worker', error);
  process.exit(1);
});

/** It looks twice, since a sound worker's card is old too when the machine has just woken. */
async function killIfHung(): Promise<boolean> {
  if (!looksHung(home)) return false;
  await sleep(HEARTBEAT_MS + 1000);
  const card = readCard(home);
  if (!card || !isLocked(home) || !looksHung(home)) return false;
  recordFault(home, 'worker', 'a worker stopped answering, and was replaced');
  kill(card);
  return true;
}

if (!takeLock(home, 50) && !((await killIfHung()) && takeLock(home, 3000))) process.exit(0);
// At once, so that while the lock is held the card names its holder and no other process.
const { address } = writeCard(home);
await (await import('../worker/server.ts')).serve(home, address);
setTimeout(async () => (await import('../install/launcher.ts')).refreshSpare(), 20_000);
