import { resolve } from 'node:path';
import type { ImportReport } from '../../engine/operations/importing.ts';
import { command, option, projectOption, type Registration } from '../command.ts';
import { count, oneLine, say } from '../terminal.ts';

const SHOWN_PROBLEMS = 10;

export function sayProblems({ problems }: ImportReport): void {
  for (const problem of problems.slice(-SHOWN_PROBLEMS)) say(oneLine(problem));
  if (problems.length > SHOWN_PROBLEMS) say(`… and ${problems.length - SHOWN_PROBLEMS} more. --json lists them all.`);
}

const importFiles = command<{ wait?: boolean; read?: boolean }>({
  usage: 'import <paths...>',
  summary: 'take in files or folders; importing again adds only what is new',
  example: 'stet import ~/.claude/projects --wait',
  options: [
    option('--wait', 'return when extraction and embedding are done'),
    option('--read', 'have the reader read it, outside the daily cap'),
  ],
  async run(run, { wait, read }, paths: string[]) {
    const report = await run.call('import', {
      paths: paths.map((path) => resolve(path)),
      wait: wait ? 'all' : 'keywords',
      read,
    });
    sayProblems(report);
    run.show(report, ({ files, turns, memories }) => [
      `Read ${count(files, 'file')}: ${count(turns, 'new turn')}${wait ? `, ${count(memories, 'new memory', 'new memories')}` : ''}.`,
      !wait &&
        turns > 0 &&
        'They can be searched by keyword now. Extraction and embedding go on in the background: see `stet status`.',
    ]);
  },
});

const status = command({
  usage: 'status',
  summary: 'show what is stored, what is waiting and what the reader has spent',
  example: 'stet status',
  options: [projectOption()],
  async run(run) {
    run.show(await run.call('status', {}), ({ project, store, embedder, unjudged, reader }) => [
      `Project   ${oneLine(project.name)}: ${count(project.memories.active, 'memory', 'memories')}, ${count(project.turns, 'turn')}`,
      `          ${project.memories.superseded} replaced, ${project.memories.archived} archived, ${project.outdated} possibly outdated, ${count(project.conflicts, 'pair')} to review`,
      `Store     ${run.home}: ${count(store.projects, 'project')}, ${count(store.memories, 'memory', 'memories')}, ${count(store.turns, 'turn')}`,
      `Embedder  ${embedder.model ?? 'none, so recall is by keyword. `stet doctor --fix` fetches it'}${embedder.fitted ? '' : ' (being calibrated)'}`,
      embedder.trouble && `          ${embedder.trouble}`,
      (unjudged > 0 || embedder.waiting > 0) &&
        `Waiting   ${count(unjudged, 'turn')} to judge, ${embedder.waiting.toLocaleString('en')} to embed`,
      `Reader    ${reader.llm}; today ${reader.tokensToday.toLocaleString('en')} of ${count(reader.dailyTokens, 'token')}, in ${count(reader.callsToday, 'call')}; ${count(reader.waiting, 'turn')} unread`,
      reader.lastFailure && `          Its last call failed. ${oneLine(reader.lastFailure)}`,
    ]);
  },
});

const stop = command({
  usage: 'stop',
  summary: 'end the background worker; the next request starts another',
  example: 'stet stop',
  async run(run) {
    run.show({ stopped: await run.worker.stop() }, ({ stopped }) => [
      stopped ? 'The worker has stopped.' : 'No worker was running.',
    ]);
  },
});

export const STORE_COMMANDS: Registration[] = [importFiles, status, stop];
