import { resolve } from 'node:path';
import { maskSecrets } from '../capture/redact/patterns.ts';
import { callerFrom } from '../engine/caller.ts';
import { openEngine } from '../engine/open.ts';
import type { Input } from '../engine/schemas.ts';
import { LOCAL_OWNER } from '../store/store.ts';
import { messageOf } from '../system/errors.ts';
import { recordFault } from '../system/faults.ts';
import { homeFolder } from '../system/paths.ts';
import { wrap } from './anthropic.ts';
import { Conversations } from './conversations.ts';
import { Line } from './line.ts';
import { check, checkedEmbedder, InSession, Options, Whose } from './options.ts';
import { Owners } from './owners.ts';
import type { MemoryOptions, MemoryToolHandlers, OpenMemory, OwnerMemory } from './types.ts';

/** A server's folder changes from one deployment to the next, so it is not its users' project. */
const OWNERS_PROJECT = 'default';

/** No name that an application's user can choose is then the command line's owner. */
const storedOwner = (owner: string | undefined): string => (owner === undefined ? LOCAL_OWNER : `user:${owner}`);

function toolHandlers(line: Line): MemoryToolHandlers {
  const handler = (command: keyof MemoryToolHandlers) => async (input: object) =>
    (await line.store('notes', { ...input, command } as Input<'notes'>)).text;
  return {
    view: handler('view'),
    create: handler('create'),
    str_replace: handler('str_replace'),
    insert: handler('insert'),
    delete: handler('delete'),
    rename: handler('rename'),
  };
}

function memoryOn(line: Line, conversations: Conversations): OwnerMemory {
  return {
    remember: (content, options) => line.call('remember', { ...options, content }),
    observe: (turns, options) => line.store('observe', { ...options, turns } as Input<'observe'>),
    async recall(prompt, options) {
      check(InSession, options);
      return line.call('recall', { ...options, prompt }, options?.session);
    },
    brief: () => line.call('brief', {}),
    search: (query, options) => line.call('search', { ...options, query }),
    list: (options) => line.call('list', { ...options }),
    update: (id, changes) => line.call('update', { ...changes, id }),
    async forget(what) {
      const { memories, turns } = await line.call('forget', typeof what === 'string' ? { id: what } : what);
      return { memories, turns };
    },
    settle: () => line.settle(),
    wrap(client, options) {
      check(InSession, options);
      return wrap(client, { line, conversations, session: options?.session });
    },
    toolHandlers: () => toolHandlers(line),
  };
}

export async function open(options: MemoryOptions): Promise<OpenMemory> {
  check(Options, options);
  const { embedder, llm, onError } = options;
  const home = resolve(options.home ?? homeFolder());
  const { mode } = callerFrom({ STET_MODE: process.env.STET_MODE }, '');
  function onFault(where: string, error: unknown): void {
    if (onError) onError(error, where);
    else {
      recordFault(home, where, error);
      process.emitWarning(`${where}: ${maskSecrets(messageOf(error))}`, 'StetWarning');
    }
  }
  const base = await openEngine({ home, background: false, embedder: embedder && (() => checkedEmbedder(embedder)) });
  const owners = new Owners(base, { llm, onFault });
  const conversations = new Conversations();
  await owners.prepare();

  function memoryOf(owner: string | undefined, named: string | undefined): OwnerMemory {
    const project = named ?? (owner === undefined ? undefined : OWNERS_PROJECT);
    const caller = project ? { project, mode } : { folder: process.cwd(), mode };
    return memoryOn(new Line(owners, storedOwner(owner), caller), conversations);
  }
  return {
    ...memoryOf(options.owner, options.project),
    forOwner(owner, more) {
      check(Whose, { ...more, owner });
      return memoryOf(owner, more?.project ?? options.project);
    },
    calibrate: () => owners.calibrate(),
    close: () => owners.close(),
  };
}
