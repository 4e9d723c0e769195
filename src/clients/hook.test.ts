import { expect, test } from 'vitest';
import { testEngine } from '../../test/support/engine.ts';
import { handleHook } from './hook.ts';

test('a reply that only its event reports is stored when no worker answers', async () => {
  const t = await testEngine({ embedder: () => undefined });
  const worker = {
    isRunning: async () => false,
    call: () => Promise.reject(new Error('no worker')),
    replaceIfHung: async () => {},
  };
  const codex = { session_id: 's', turn_id: '1', cwd: t.folder, transcript_path: null, permission_mode: 'default' };
  for (const fields of [
    { hook_event_name: 'UserPromptSubmit', prompt: 'Which port does staging use?' },
    { hook_event_name: 'Stop', last_assistant_message: 'Staging uses port 8443.' },
  ])
    await handleHook({ ...codex, ...fields }, { home: t.home, env: {}, worker });
  await expect
    .poll(async () => (await t.store.turns.list({})).map(({ content }) => content), { timeout: 30_000 })
    .toEqual(['Which port does staging use?', 'Staging uses port 8443.']);
});
