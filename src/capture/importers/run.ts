import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { claudeCodeTranscript } from './claude-code.ts';
import { type Found, faultOfFile } from './index.ts';
import type { Intake } from './intake.ts';

/** A commit costs as much as reading a small transcript, so several share one. A prompt waits for one group at most. */
const GROUP = { ms: 30, fileBytes: 256 * 1024 };

/** Reads each file with its importer. `onFile` hears how many are done. */
export async function takeFiles(files: Found[], intake: Intake, onFile: (done: number) => void): Promise<void> {
  const { tally } = intake;
  let done = 0;

  async function takeNext(): Promise<void> {
    onFile(done);
    const { path, importer } = files[done++]!;
    intake.path = path;
    try {
      await importer.run(path, intake);
      tally.files++;
    } catch (error) {
      const fault = faultOfFile(error);
      if (!fault) throw error;
      tally.failed++;
      tally.problems.push(`${path}: ${fault}`);
    }
  }

  /** The first file of a folder goes alone, since finding its project means waiting for git. */
  function nextMayShare(): boolean {
    const [last, next] = [files[done - 1], files[done]];
    return (
      !intake.job.dryRun &&
      next?.importer === claudeCodeTranscript &&
      next.size <= GROUP.fileBytes &&
      dirname(next.path) === dirname(last?.path ?? '')
    );
  }

  while (done < files.length) {
    if (nextMayShare()) {
      await intake.inOneTransaction(async () => {
        const until = Date.now() + GROUP.ms;
        do await takeNext();
        while (nextMayShare() && Date.now() < until);
      });
    } else await takeNext();
    await setImmediate();
  }
}
