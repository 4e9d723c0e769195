// Every operation, as each interface offers it.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageRoot } from '../../src/system/paths.ts';
import { hookTrials, throughMcp } from './hooks.ts';
import type { Rig } from './rig.ts';
import type { Trial } from './timing.ts';

export interface Interface {
  trials: Record<string, Trial>;
  close?(): Promise<unknown>;
}

type Using = (use: (value: string) => Promise<unknown>) => Trial;

const PAGE = 50;

/** Ways to give each run a fresh argument, made before the clock starts. */
function argumentsFor(rig: Rig) {
  const { generator } = rig;
  const using =
    (make: () => string | Promise<string>): Using =>
    (use) =>
    async () => {
      const value = await make();
      return () => use(value);
    };
  // What was forgotten is not saved again, so no two of these are alike.
  const statement = (): string => `${generator.statement()} ${generator.statement()}`;
  const saved = async (): Promise<string> => (await rig.call('remember', { content: statement() })).id;
  return {
    statement,
    withNothing: using(() => ''),
    withPrompt: using(() => generator.prompt()),
    withStatement: using(statement),
    withMemory: using(saved),
    withArchived: using(async () => (await rig.call('update', { id: await saved(), status: 'archived' })).id),
    withTurn: using(
      async () => (await rig.call('search', { query: generator.prompt(), source: 'history' })).results[0]!.id,
    ),
    withTranscript: using(() => {
      const transcript = rig.transcript();
      transcript.add(generator.session(2, Date.now()));
      return transcript.path;
    }),
  };
}

async function mcpTools(rig: Rig): Promise<Interface> {
  const { statement, withPrompt, withStatement, withMemory, withTurn } = argumentsFor(rig);
  const { call } = await rig.session();
  return {
    trials: {
      search: withPrompt((query) => call('search', { query })),
      conversation: withTurn((id) => call('conversation', { id })),
      remember: withStatement((content) => call('remember', { content })),
      update: withMemory((id) => call('update', { id, content: statement() })),
      forget: withMemory((id) => call('forget', { id })),
    },
  };
}

async function commandLine(rig: Rig): Promise<Interface> {
  const { withNothing, withPrompt, withStatement, withMemory, withArchived, withTranscript } = argumentsFor(rig);
  return {
    trials: {
      search: withPrompt((query) => rig.stet('search', '--', query)),
      why: withPrompt((text) => rig.stet('why', '--', text)),
      brief: withNothing(() => rig.stet('brief')),
      [`list, ${PAGE} memories`]: withNothing(() => rig.stet('list', '--limit', String(PAGE))),
      status: withNothing(() => rig.stet('status')),
      show: withMemory((id) => rig.stet('show', id)),
      remember: withStatement((content) => rig.stet('remember', content)),
      pin: withMemory((id) => rig.stet('pin', id)),
      restore: withArchived((id) => rig.stet('restore', id)),
      forget: withMemory((id) => rig.stet('forget', id, '--yes')),
      'import, one exchange': withTranscript((path) => rig.stet('import', path)),
    },
  };
}

async function library(rig: Rig): Promise<Interface> {
  const { statement, withNothing, withPrompt, withStatement, withMemory } = argumentsFor(rig);
  const built = pathToFileURL(join(packageRoot, 'dist', 'index.js')).href;
  const { openMemory }: typeof import('../../src/index.ts') = await import(built);
  const options = { home: rig.home, project: (await rig.call('status', {})).project.id };
  const memory = await openMemory(options);
  const tool = memory.toolHandlers();
  // Each call waits for what was observed before it, so the second call here ends when that is judged and embedded.
  const digested = (stored: Promise<unknown>): Promise<unknown> => stored.then(() => memory.list({ limit: 1 }));
  return {
    trials: {
      'open and close': withNothing(async () => (await openMemory(options)).close()),
      recall: withPrompt((prompt) => memory.recall(prompt)),
      search: withPrompt((query) => memory.search(query)),
      brief: withNothing(() => memory.brief()),
      [`list, ${PAGE} memories`]: withNothing(() => memory.list({ limit: PAGE })),
      'observe, until judged': () => {
        const turns = rig.generator.session(2, Date.now()).map(({ role, text }) => ({ role, content: text }));
        return () => digested(memory.observe(turns));
      },
      'memory tool: create, until embedded': withStatement((file_text) =>
        digested(tool.create({ path: `/memories/${randomUUID()}.md`, file_text })),
      ),
      'memory tool: view': withNothing(() => tool.view({ path: '/memories' })),
      remember: withStatement((content) => memory.remember(content)),
      update: withMemory((id) => memory.update(id, { content: statement() })),
      forget: withMemory((id) => memory.forget(id)),
    },
    close: () => memory.close(),
  };
}

export const INTERFACES: Record<string, (rig: Rig) => Promise<Interface>> = {
  'Hook through MCP': async (rig) => ({ trials: hookTrials(rig, await throughMcp(rig)) }),
  'Hook as a process': async (rig) => ({ trials: hookTrials(rig, (payload) => rig.hook(payload)) }),
  'MCP tool': mcpTools,
  'Command line': commandLine,
  Library: library,
};
