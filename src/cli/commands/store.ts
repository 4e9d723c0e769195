import { command, projectOption, type Registration } from '../command.ts';
import { count, oneLine } from '../terminal.ts';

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

export const STORE_COMMANDS: Registration[] = [status, stop];
