import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { sandbox } from './support/sandbox.ts';
import { write } from './support/scratch.ts';
import { Transcript } from './support/transcript.ts';

const contextOf = (output) => output.hookSpecificOutput?.additionalContext ?? '';

test('exits 0 and prints nothing, whatever it is given', async () => {
  const box = sandbox();
  const prompt = { hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: box.folder };
  const odd = [
    {},
    { hook_event_name: 'beforeSubmitPrompt' },
    { ...prompt, prompt: 7, transcript_path: box.root },
    { ...prompt, session_id: null },
    { ...prompt, prompt: '"a" OR NEAR(b* -c) \u0000 \ud800' },
  ];
  for (const input of ['', '{bad', 'null', '[1]', '\ufeff\u0000', ...odd.map((payload) => JSON.stringify(payload))]) {
    expect(await box.run(['hook'], { input }), input).toEqual({ code: 0, stdout: '', stderr: '' });
  }
  expect(await box.run(['hook'], { input: null })).toEqual({ code: 0, stdout: '', stderr: '' });
  const { findings } = JSON.parse((await box.run(['doctor', '--json'])).stdout);
  expect(findings).toContainEqual({
    check: 'swallowed',
    level: 'warning',
    message: expect.stringContaining('not a JSON object'),
  });
});

test('a damaged store blocks nothing and is left as it is', async () => {
  const box = sandbox();
  const path = write(join(box.store, 'stet.db'), 'not a database '.repeat(500));
  for (const event of ['SessionStart', 'UserPromptSubmit', 'Stop'])
    expect(await box.hook(event, { prompt: 'which port?' })).toEqual({});
  expect(await box.run(['list'])).toMatchObject({ code: 1, stderr: expect.stringContaining('is damaged') });
  expect(readFileSync(path, 'utf8')).toBe('not a database '.repeat(500));
});

test.skipIf(process.platform === 'win32')(
  'recalls by keyword in its own process when the worker does not answer',
  async () => {
    const box = sandbox();
    await box.stet(['remember', 'The courier API allows 40 calls a minute']);
    const { pid } = JSON.parse(readFileSync(join(box.store, 'worker.json'), 'utf8'));
    process.kill(pid, 'SIGSTOP');
    const prompt = 'add a retry loop to the courier API client, keeping within its calls a minute';
    // On a busy machine a hook may miss its deadline, so it is asked until it answers.
    const output = await vi
      .waitUntil(() => box.hook('UserPromptSubmit', { prompt }).then((answer) => contextOf(answer) && answer), 30_000)
      .finally(() => process.kill(pid, 'SIGKILL'));
    expect(contextOf(output)).toContain('40 calls');
    expect(output.systemMessage).toMatch(/^Stet: recalled 1 \(#\w{8}\)$/);
    expect(await box.json(['list'])).toHaveLength(1);
  },
);

test('a reply that the transcript still lacks at Stop is stored at once, and only once', async () => {
  const box = sandbox();
  await box.stet(['list']);
  const transcript = new Transcript(box.root, box.folder);
  const fields = { session_id: transcript.session, transcript_path: transcript.path };
  transcript.user('how long do refunds take?');
  const flushed = readFileSync(transcript.path).length;
  const id = transcript.assistant('Refunds settle in eleven working days.');
  const whole = readFileSync(transcript.path);
  truncateSync(transcript.path, flushed + 40);
  await box.hook('Stop', { ...fields, last_assistant_message: 'Refunds settle in eleven working days.' });
  const replies = async () =>
    (await box.json(['search', 'eleven working days', '--source', 'history'])).results.filter(
      ({ role }) => role === 'assistant',
    );
  expect(await replies()).toHaveLength(1);

  write(transcript.path, whole);
  await box.hook('SessionEnd', fields);
  await expect.poll(replies, { timeout: 10_000 }).toMatchObject([{ id }]);
  expect((await box.json(['status'])).store).toMatchObject({ turns: 2, skippedLines: 0 });
});

test('a session that ends while no worker runs is captured by the next one', async () => {
  const box = sandbox();
  const { session, path } = new Transcript(box.root, join(box.folder, 'after', 'cd')).talk([
    '记住：客服邮箱是 help@shop.example',
  ]);
  await box.hook(
    'SessionEnd',
    { session_id: session, transcript_path: path, cwd: box.root },
    { CLAUDE_PROJECT_DIR: box.folder },
  );
  await expect
    .poll(() => box.json(['list']), { timeout: 20_000 })
    .toMatchObject([{ content: '客服邮箱是 help@shop.example', project: 'git.example.com/acme/shop' }]);
});
