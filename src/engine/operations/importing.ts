import { setTimeout as sleep } from 'node:timers/promises';
import type { ImportJob, Tally } from '../../capture/importers/intake.ts';
import type { Task } from '../../store/tables/sessions.ts';
import { StetError } from '../../system/errors.ts';
import { type Call, placeOf } from '../call.ts';
import type { Progress } from '../runtime.ts';
import type { Checked } from '../schemas.ts';
import { upkeep } from '../upkeep.ts';
import { exportPage } from './exporting.ts';

/** `memories` counts those that the files held and, after waiting, those that were found in their turns. */
export interface ImportReport extends Tally {
  sessions: number;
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

function jobFor(call: Call, dryRun: boolean, onNote: ImportJob['onNote']): ImportJob {
  const { runtime, caller } = call;
  const { store, resolver } = runtime;
  return {
    store,
    resolver,
    dryRun,
    onNote,
    now: runtime.now(),
    attended: caller.mode === 'on',
    assigned: Boolean(caller.project),
    // Asked as it is now, a folder may merge two projects, which is more than a dry run should rehearse.
    here: (within) =>
      caller.project
        ? resolver.named(within, caller.project, true)
        : caller.folder
          ? resolver.ofFolder(within, caller.folder, dryRun ? 'remembered' : 'recent')
          : placeOf(call),
    reconciling: (work) => runtime.inTurn(() => runtime.withModels('background', work)),
  };
}

export async function importFiles(call: Call, { paths, wait, read, dryRun }: Checked<'import'>): Promise<ImportReport> {
  const { runtime, background, caller, onProgress } = call;
  const { store } = runtime;
  const reader = (read ?? Boolean(caller.llm?.llm)) ? runtime.readerFor(caller) : undefined;
  if (read && !reader)
    throw new StetError(
      'invalid',
      'There is no reader to read with. Choose one with `stet setup --llm claude`, or set STET_LLM.',
    );
  // No hook needs the importers, and a hook may have to start an engine of its own.
  const { filesAt } = await import('../../capture/importers/index.ts');
  const { Intake } = await import('../../capture/importers/intake.ts');
  const { takeFiles } = await import('../../capture/importers/run.ts');
  let reported = 0;
  function progress(stage: Progress['stage'], done: number, total: number): void {
    if (Date.now() - reported < REPORT_EVERY_MS) return;
    reported = Date.now();
    onProgress({ stage, done, total });
  }
  const intake = new Intake(jobFor(call, dryRun, (done, total) => progress('memories', done, total)));
  const { tally, sessions } = intake;
  const files = await filesAt(paths, tally.problems);
  const kept = (): Promise<number> => store.memories.count({ statuses: ['active', 'archived'] });
  let before: number;

  background.importing++;
  try {
    while (!dryRun && (await background.ingest()));
    await takeFiles(files, intake, (done) => progress('keywords', done, files.length));
    if (dryRun) return { sessions: sessions.size, ...tally };
    await store.access.backend.tidy();
    before = await kept();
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
    tally.problems.push(`${error.message} Nothing is lost: what is unread is read later, or by importing again.`);
  }
  if (wait === 'all') await settle(call);
  if (wait === 'all' && runtime.models.trouble)
    tally.problems.push(`${runtime.models.trouble} Search works by keyword until it does.`);
  background.wake();
  const memories = tally.memories + Math.max(0, (await kept()) - before);
  return { sessions: sessions.size, ...tally, memories };
}

export const TRANSFER_OPERATIONS = { import: importFiles, export: exportPage, settle };
