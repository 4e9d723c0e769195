// Every operation, as each interface offers it.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageRoot } from '../../src/system/paths.ts';
import { argumentsFor } from './arguments.ts';
import { hookTrials, throughMcp } from './hooks.ts';
import type { Rig } from './rig.ts';
import type { Interface } from './timing.ts';
import { viewer } from './viewer.ts';

const PAGE = 50;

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
  const given = argumentsFor(rig);
  const { statement, withNothing, withPrompt, withStatement, withMemory } = given;
  return {
    trials: {
      search: withPrompt((query) => rig.stet('search', '--', query)),
      why: withPrompt((text) => rig.stet('why', '--', text)),
      brief: withNothing(() => rig.stet('brief')),
      [`list, ${PAGE} memories`]: withNothing(() => rig.stet('list', '--limit', String(PAGE))),
      status: withNothing(() => rig.stet('status')),
      show: withMemory((id) => rig.stet('show', id)),
      remember: withStatement((content) => rig.stet('remember', content)),
      projects: withNothing(() => rig.stet('projects')),
      sessions: withNothing(() => rig.stet('sessions')),
      review: withNothing(() => rig.stet('review')),
      edit: withMemory((id) => rig.stet('edit', id, '--content', statement())),
      archive: withMemory((id) => rig.stet('archive', id)),
      move: withMemory((id) => rig.stet('move', 'global', id)),
      undo: given.withChange(() => rig.stet('undo')),
      pin: withMemory((id) => rig.stet('pin', id)),
      restore: given.withArchived((id) => rig.stet('restore', id)),
      forget: withMemory((id) => rig.stet('forget', id, '--yes')),
      'export, the whole project': withNothing(() => rig.stet('export', '--output', join(rig.root, 'export.jsonl'))),
      'import, one exchange': given.withTranscript((path) => rig.stet('import', path)),
    },
  };
}

async function library(rig: Rig): Promise<Interface> {
  const { statement, exchange, withNothing, withPrompt, withStatement, withMemory } = argumentsFor(rig);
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
        const turns = exchange();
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
  "Viewer's API": viewer,
};
