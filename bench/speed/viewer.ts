import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Input } from '../../src/engine/schemas.ts';
import type { ViewerOperation } from '../../src/http/viewer-operations.ts';
import { GLOBAL } from '../../src/records.ts';
import { StetError } from '../../src/system/errors.ts';
import { argumentsFor } from './arguments.ts';
import { BIN, type Rig } from './rig.ts';
import type { Interface } from './timing.ts';

/** `stet ui`, asked as its pages ask it. */
export async function viewer(rig: Rig): Promise<Interface> {
  const { id: project, name } = (await rig.call('status', {})).project;
  const server = spawn(process.execPath, [BIN, 'ui', '--no-open'], {
    cwd: rig.folder,
    env: rig.env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const gone = once(server, 'close');
  const { value: address } = await createInterface({ input: server.stdout })[Symbol.asyncIterator]().next();
  if (!address) throw new StetError('unavailable', '`stet ui` printed no address. Run it to see why.');
  const { origin, hash } = new URL(address);
  const headers = { authorization: `Bearer ${new URLSearchParams(hash.slice(1)).get('token')}` };

  async function ask<Name extends ViewerOperation>(operation: Name, input: Input<Name>): Promise<void> {
    const response = await fetch(`${origin}/api/${operation}`, {
      method: 'POST',
      headers,
      body: JSON.stringify(input),
    });
    const answer = await response.text();
    if (!response.ok) throw new StetError('unavailable', `The viewer's ${operation} failed: ${answer}`);
  }

  const given = argumentsFor(rig);
  const { statement, withNothing, withPrompt, withMemory } = given;
  return {
    trials: {
      overview: withNothing(() => ask('overview', {})),
      status: withNothing(() => ask('status', {})),
      browse: withNothing(() => ask('browse', {})),
      'browse, by words': withPrompt((query) => ask('browse', { query: query.slice(0, 12) })),
      search: withPrompt((query) => ask('search', { query })),
      why: withPrompt((text) => ask('why', { text })),
      show: withMemory((id) => ask('show', { id })),
      trace: withMemory((id) => ask('trace', { id })),
      conversation: given.withTurn((id) => ask('conversation', { id })),
      sessions: withNothing(() => ask('sessions', {})),
      timeline: given.withSession((session) => ask('timeline', { session })),
      review: withNothing(() => ask('review', {})),
      projects: withNothing(() => ask('projects', {})),
      remember: given.withStatement((content) => ask('remember', { content })),
      update: withMemory((id) => ask('update', { id, content: statement() })),
      archive: withMemory((id) => ask('mark', { ids: [id], as: 'archived' })),
      move: withMemory((id) => ask('move', { ids: [id], to: GLOBAL })),
      'settle a review': given.withDoubtful((id) => ask('decide', { kind: 'doubtful', id, verdict: 'keep' })),
      undo: given.withChange(() => ask('undo', {})),
      forget: withMemory((id) => ask('forgetMany', { ids: [id] })),
      'rename the project': withNothing(() => ask('renameProject', { project, name })),
      'exclude a project': given.withOtherProject((other) => ask('excludeProject', { project: other, excluded: true })),
      'merge a small project in': given.withOtherProject((other) =>
        ask('mergeProject', { project: other, into: project }),
      ),
      'file a session': given.withUnfiledSession((session) => ask('assign', { to: project, sessions: [session] })),
    },
    close: () => {
      server.kill();
      return gone;
    },
  };
}
