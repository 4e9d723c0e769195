import { once } from 'node:events';
import { messageOf } from '../../system/errors.ts';
import { command, numberOption, option, projectOption, type Registration } from '../command.ts';
import { count, oneLine, say } from '../terminal.ts';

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

const ui = command<{ open: boolean; port?: number }>({
  usage: 'ui',
  summary: 'see and correct your memories in a browser',
  example: 'stet ui',
  options: [
    option('--no-open', 'only print the address'),
    numberOption('--port <n>', 'listen on this port, not on any free one'),
  ],
  async run(run, { open, port = 0 }) {
    const { serveViewer } = await import('../../http/viewer.ts');
    const { url, onceUrl, close } = await serveViewer(run.worker, run.caller, port);
    const ended = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
    run.show({ url }, () => [url]);
    say('The viewer runs until you press Ctrl+C. Its address holds a token, so do not share it.');
    if (open)
      await (await import('open'))
        .default(onceUrl)
        .catch((error) => say(`No browser opened (${messageOf(error)}). Open the address yourself.`));
    await ended;
    close();
  },
});

const config = command<{ unset?: boolean }>({
  usage: 'config [name] [value]',
  summary: 'list the settings, or show or change one',
  example: 'stet config reader.dailyTokens 50000',
  options: [option('--unset', 'go back to the default')],
  run: async (run, { unset }, name: string | undefined, value: string | undefined) =>
    (await import('../config.ts')).config(run, name, value, Boolean(unset)),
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

export const STORE_COMMANDS: Registration[] = [ui, status, config, stop];
