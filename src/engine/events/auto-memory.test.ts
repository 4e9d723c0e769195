import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testEngine } from '../../../test/support/engine.ts';
import { write } from '../../../test/support/scratch.ts';

const RULE = 'Refunds are approved by the finance desk';

test.each(['start', 'prompt'])("a session's first event, a %s, reads auto memory if it may store", async (kind) => {
  const t = await testEngine({ embedder: () => undefined, background: true });
  const folder = join(t.root, 'projects', t.folder.replace(/[^a-z\d]/gi, '-'));
  write(join(folder, 'memory', 'MEMORY.md'), `- ${RULE}\n`);
  const event = { kind, client: 'claude-code', prompt: 'hello', transcript: join(folder, 'session.jsonl') };
  const idle = () => expect.poll(() => t.engine.background.busy, { timeout: 30_000 }).toBe(false);

  await t.event(event, { mode: 'recall-only' });
  await idle();
  expect(await t.contents()).toEqual([]);

  await t.event(event);
  await idle();
  const [memory] = await t.store.memories.list({});
  expect(memory.content).toBe(RULE);
  expect(await t.store.state.get(`loaded by claude-code in ${memory.project}`)).toEqual([memory.id]);
});
