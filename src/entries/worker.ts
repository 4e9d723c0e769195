// The worker's process. Of all that start at once, the one that gets the lock stays.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { recordFault } from '../system/faults.ts';
import { homeFolder, privateFolder } from '../system/paths.ts';

const home = privateFolder(homeFolder());
process.title = 'stet-worker';
process.umask(0o077);
process.on('unhandledRejection', (error) => recordFault(home, 'worker', error));
process.on('uncaughtException', (error) => {
  recordFault(home, 'worker', error);
  process.exit(1);
});

/** The system frees this lock the moment its process ends, however it ends. */
const lock = new Sqlite(join(home, 'worker.lock'), { timeout: 50 });
try {
  lock.pragma('journal_mode = off');
  lock.exec('begin exclusive');
} catch (error) {
  if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
  process.exit(0);
}
// Referred to for as long as the process lives, or the collector would close it.
process.on('exit', () => lock.open);
await (await import('../worker/server.ts')).serve(home);
setTimeout(async () => (await import('../install/launcher.ts')).refreshSpare(), 20_000);
