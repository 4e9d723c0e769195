import { setTimeout as sleep } from 'node:timers/promises';
import { filesAt, importerFor } from '../../capture/importers/index.ts';
import type { Task } from '../../store/tables/sessions.ts';
import { messageOf, StetError } from '../../system/errors.ts';
import type { Call } from '../call.ts';
import type { Progress } from '../runtime.ts';
import type { Checked } from '../schemas.ts';
import { upkeep } from '../upkeep.ts';

export interface ImportReport {
  files: number;
  sessions: number;
  turns: number;
  /** How many more memories there are than before. Without waiting, most are still to come. */
  memories: number;
  /** Lines or records that could not be read. */
  skipped: number;
  /** What went wrong, each with its file. */
  problems: string[];
}

const REPORT_EVERY_MS = 200;

/** Takes steps of a task until none is left, saying now and then how far it is. */
async function drain(
  { runtime, onProgress }: Call,
  stage: Progress['stage'],
  task: Task,
  step: () => Promise<boolean>,
): Promise<void> {
  const total = await runtime.store.sessions.backlog(task);
  let reported = 0;
  do {
    if (Date.now() - reported < REPORT_EVERY_MS) continue;
    reported = Date.now();
    onProgress({ stage, total, done: Math.max(0, total - (await runtime.store.sessions.backlog(task))) });
  } while (await step());
}

async function judged(call: Call): Promise<void> {
  const { background } = call;
  while (background.importing) await sleep(50);
  while (await background.ingest());
  await drain(call, 'memories', { name: 'judge' }, () => background.judge());
}

/** Returns when nothing is left to judge or embed. */
export async function settle(call: Call): Promise<void> {
  const { runtime, background } = call;
  await judged(call);
  await drain(call, 'vectors', { name: 'embed', model: runtime.models.model ?? '' }, () => background.embed());
  await upkeep(runtime, true);
  await runtime.store.access.backend.tidy();
}

export async function importFiles(call: Call, { paths, wait, read }: Checked<'import'>): Promise<ImportReport> {
  const { runtime, background, caller, onProgress } = call;
  const { store, resolver } = runtime;
  const reader = (read ?? Boolean(caller.llm?.llm)) ? runtime.readerFor(caller) : undefined;
  if (read && !reader)
    throw new StetError(
      'invalid',
      'There is no reader to read with. Choose one with `stet setup --llm claude`, or set STET_LLM.',
    );
  const files = filesAt(paths);
  const report: ImportReport = { files: 0, sessions: 0, turns: 0, memories: 0, skipped: 0, problems: [] };
  const kept = (): Promise<number> => store.memories.count({ statuses: ['active', 'archived'] });
  const before = await kept();
  const sessions = new Set<string>();

  background.importing++;
  try {
    while (await background.ingest());
    for (const [done, path] of files.entries()) {
      onProgress({ stage: 'keywords', done, total: files.length });
      try {
        const imported = await importerFor(path)?.run(path, {
          context: runtime.plain(false),
          resolver,
          attended: caller.mode === 'on',
        });
        if (!imported) continue;
        report.files++;
        report.turns += imported.turns;
        report.skipped += imported.skipped;
        if (imported.skipped)
          report.problems.push(
            `${path}: ${imported.skipped} unreadable ${imported.skipped === 1 ? 'line' : 'lines'} skipped`,
          );
        for (const session of imported.sessions) sessions.add(session);
      } catch (error) {
        // One file that cannot be opened does not stop the rest. A fault of the store does.
        if (!/^E[A-Z]+$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
        report.problems.push(`${path}: ${messageOf(error)}`);
      }
    }
    for (const id of reader ? sessions : []) {
      const session = await store.sessions.get(id);
      if (session)
        await store.sessions.update(id, {
          readable: session.turn_count,
          ...(session.read_in_part && { read: 0, read_in_part: false }),
        });
    }
    if (reader) background.askReader(reader);
  } finally {
    background.importing--;
  }

  try {
    if (wait !== 'keywords') await judged(call);
    if (wait === 'all' && reader) await drain(call, 'reading', { name: 'read' }, () => background.read());
  } catch (error) {
    if (!(error instanceof StetError) || !reader) throw error;
    report.problems.push(`${error.message} Nothing is lost: what is unread is read later, or by importing again.`);
  }
  if (wait === 'all') await settle(call);
  if (wait === 'all' && runtime.models.trouble)
    report.problems.push(`${runtime.models.trouble} Search works by keyword until it does.`);
  background.wake();
  return { ...report, sessions: sessions.size, memories: Math.max(0, (await kept()) - before) };
}

export const TRANSFER_OPERATIONS = { import: importFiles, settle };
