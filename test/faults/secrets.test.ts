import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { redact } from '../../src/capture/redact/redact.ts';
import { recordFault } from '../../src/system/faults.ts';
import { filesHolding, git, write } from '../support/scratch.ts';
import { chatApi, json, server } from '../support/servers.ts';
import { Transcript } from '../support/transcript.ts';
import { hostileTexts } from './hostile-text.ts';
import { isWindows, keywordBox } from './support.ts';

test('secrets reach no file, log, backup, export or request, by any way in', async () => {
  const secrets = [];
  /** In small letters, as the keyword index would hold it. */
  const secret = () => {
    secrets.push(`z${createHash('sha256').update(`${secrets.length}`).digest('hex').slice(0, 34)}9`);
    return secrets.at(-1);
  };
  const reader = await chatApi();
  const embedded = [];
  const url = await server((body, response) => {
    embedded.push(body);
    const vector = (text) => [...createHash('sha256').update(text).digest()].map((byte) => byte - 128);
    json(response, { data: body.input.map((text, index) => ({ index, embedding: vector(text) })) });
  });
  const box = keywordBox({ STET_LLM: reader.url, STET_LLM_API_KEY: secret(), STET_EMBED_API_KEY: secret() });
  await box.stet(['list']);
  write(join(box.store, 'config.json'), JSON.stringify({ embedder: { url, model: 'scripted' } }));
  git(box.folder, 'remote', 'set-url', 'origin', `https://bot:${secret()}@git.example.com/acme/shop.git`);

  const transcript = new Transcript(box.root, box.folder);
  const fields = { session_id: transcript.session, transcript_path: transcript.path };
  const prompts = [
    `Remember that the deploy job uses ghp_${secret()} on the lighthouse runner`,
    `记住：数据库密码是${secret()}，连接池上限是 20`,
    `Deploy it. <PRIVATE>my diagnosis is ${secret()}`,
  ];
  for (const prompt of prompts) {
    await box.hook('UserPromptSubmit', { ...fields, prompt });
    transcript.talk([prompt, `I set DB_PASSWORD=${secret()} for you.`]);
  }
  const [command, error] = [
    `curl -H "Authorization: Bearer ${secret()}" localhost`,
    `error: postgres://app:${secret()}@db refused`,
  ];
  await box.hook('PostToolUseFailure', { ...fields, tool_name: 'Bash', tool_input: { command }, error });
  transcript.tool('Bash', { command }, `Exit code 1\n${error}`, true);
  transcript.assistant([{ type: 'tool_use', id: 'still running', name: 'Bash', input: { command } }]);
  await box.hook('Stop', { ...fields, last_assistant_message: `The key sk-${secret()} has expired.` });
  await box.run(['hook'], { input: `{bad ghp_${secret()}` });
  await box.stet(['remember', `Billing calls Stripe with sk_live_${secret()}`]);
  await box.stet(['search', `npm_${secret()}`]);
  recordFault(box.store, 'test', new Error(`401 for token=${secret()} <private>${secret()}`));
  await box.stet(['import', transcript.path, '--wait']);
  await box.stet(['backup']);
  const outputs = [];
  for (const args of [['export', '--all'], ['doctor'], ['status'], ['why']]) outputs.push((await box.run(args)).stdout);
  await box.stet(['stop']);

  const left = [...outputs, JSON.stringify(reader.requests), JSON.stringify(embedded)];
  for (const carrier of [left[0], ...left.slice(-2)]) expect(carrier).toContain('lighthouse');
  expect(filesHolding(box.store, 'lighthouse').length).toBeGreaterThan(1);
  for (const one of secrets.map((whole) => whole.slice(0, 16))) {
    expect(left.filter((text) => text.includes(one))).toEqual([]);
    expect(filesHolding(box.store, one)).toEqual([]);
  }
  for (const path of isWindows ? [] : [box.store, box.file, join(box.store, 'faults.log'), join(box.store, 'backups')])
    expect(statSync(path).mode & 0o77, path).toBe(0);
});

// It would never end if a pattern took quadratic time: each of these texts would take it many seconds.
test('redaction gets through text made to stall it, and finds the key at its end', async () => {
  const key = `ghp_${'a1'.repeat(18)}`;
  const isSampled = ({ start }, i) => !start || i % 12 === 0;
  for (const { start, piece, text } of hostileTexts(150_000).filter(isSampled))
    expect((await redact(`${text}\n${key}`, 200_000)).includes(key), JSON.stringify([start, piece])).toBe(false);
});
