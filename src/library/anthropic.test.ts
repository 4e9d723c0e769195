import Anthropic from '@anthropic-ai/sdk';
import { betaMemoryTool } from '@anthropic-ai/sdk/helpers/beta/memory';
import { expect, test } from 'vitest';
import { contentsOf, historyOf, testMemory } from '../../test/support/library.ts';
import { anthropicApi, server, toolUse } from '../../test/support/servers.ts';

const ASKING = 'What is the staging host called?';
const clientOf = (baseURL) => new Anthropic({ baseURL, apiKey: 'not-a-key', maxRetries: 0 });
const asking = (content, before = []) => ({
  model: 'claude',
  max_tokens: 100,
  messages: [...before, { role: 'user', content }],
});
const sent = (request) => JSON.stringify(request.messages);

async function wrapped(replies, options) {
  const { memory, faults } = await testMemory();
  const { url, requests } = await anthropicApi(replies);
  const { id } = await memory.remember('The staging host is called kestrel');
  return { memory, faults, requests, id, plain: clientOf(url), client: memory.wrap(clientOf(url), options) };
}

test.for([
  ['create', (client, params) => client.messages.create(params).withResponse()],
  ['stream', (client, params) => client.messages.stream(params).finalMessage()],
  [
    'create, streaming',
    async (client, params) => Array.fromAsync(await client.messages.create({ ...params, stream: true })),
  ],
  ['beta create', (client, params) => client.beta.messages.create(params)],
])('%s recalls before, captures after, and leaves its arguments alone', async ([, send]) => {
  const { memory, client, requests, faults } = await wrapped(['It is kestrel.']);
  const params = { ...asking(ASKING), system: 'Be brief.' };
  const before = structuredClone(params);
  expect(JSON.stringify(await send(client, params))).toContain('It is kestrel.');
  expect(params).toEqual(before);
  expect(requests[0].system).toBe('Be brief.');
  expect(requests[0].messages[0].content).toMatchObject([
    { text: ASKING },
    { text: expect.stringContaining('kestrel') },
  ]);
  expect(await historyOf(memory)).toEqual(['It is kestrel.', ASKING]);
  expect(await contentsOf(memory)).toEqual(['The staging host is called kestrel']);
  expect(faults).toEqual([]);
});

test('each request starts with the bytes of the last, though memory changes and the cache breakpoint moves', async () => {
  const { memory, plain, requests } = await wrapped(['One.', 'Two.', 'Three.']);
  await memory.remember('Always answer in French', { type: 'preference' });
  const history = [];
  for (const text of [ASKING, 'Remember: releases are cut on Tuesdays', ASKING]) {
    const marked = [{ type: 'text', text, cache_control: { type: 'ephemeral' } }];
    // A server wraps anew for each request.
    const { content } = await memory.wrap(plain).messages.create(asking(marked, history));
    history.push({ role: 'user', content: [{ type: 'text', text }] }, { role: 'assistant', content });
    await memory.remember(`Always end reply ${history.length} with a joke`, { pinned: true });
  }
  const bytes = requests.map((request) => sent(request).replace(',"cache_control":{"type":"ephemeral"}', ''));
  expect(bytes[0]).toMatch(/in French.*kestrel/);
  for (const i of [1, 2]) expect(bytes[i].startsWith(bytes[i - 1].slice(0, -1))).toBe(true);
  expect(bytes[2].match(/kestrel/g)).toHaveLength(1);
  const { results } = await memory.search('anything', { source: 'history' });
  expect(results).toHaveLength(6);
  expect(new Set(results.map(({ session }) => session)).size).toBe(1);
});

test('what the history no longer holds is given again, and what was forgotten is not sent again', async () => {
  const { memory, client, requests, id } = await wrapped([], { session: 'chat' });
  const first = [...asking(ASKING).messages, { role: 'assistant', content: 'OK' }];
  await client.messages.create(asking(ASKING));
  await client.messages.create(asking('Tell me again what the staging host is called'));
  await memory.forget(id);
  await client.messages.create(asking('thanks', first));
  expect(requests.map((request) => sent(request).includes('kestrel'))).toEqual([true, true, false]);
});

test.for([[false], [undefined]])('a tool loop with thread: %s is one exchange, recalled for once', async ([thread]) => {
  const viewing = toolUse('memory', { command: 'view', path: '/memories' });
  const { memory, client, requests } = await wrapped([viewing, 'It is kestrel.']);
  await client.beta.messages.toolRunner({ ...asking(ASKING), thread, tools: [betaMemoryTool(memory.toolHandlers())] });
  expect(sent(requests[0])).toContain('kestrel');
  if (thread === false) expect(requests[1].messages[0]).toEqual(requests[0].messages[0]);
  else expect(requests[1].thread.type).toBe('continue');
  expect(JSON.stringify(requests[1].messages.at(-1))).not.toContain('kestrel');
  const { results } = await memory.search('staging host', { source: 'history' });
  expect(results.map(({ session }) => session)).toEqual([results[0].session, results[0].session]);
});

test('a client wrapped again for another owner serves that owner alone', async () => {
  const { memory, client, requests } = await wrapped();
  await memory.forOwner('second').wrap(client).messages.create(asking(ASKING));
  expect(requests[0].messages).toEqual(asking(ASKING).messages);
  expect(await historyOf(memory)).toEqual([]);
});

test('a refused request stores nothing, and a retried one is stored once', async () => {
  const { memory, client } = await wrapped([{ status: 400 }, { status: 500 }, 'At last.']);
  await expect(client.messages.create(asking('first try'))).rejects.toMatchObject({ status: 400 });
  await client.messages.create(asking(ASKING), { maxRetries: 1 });
  expect(await historyOf(memory)).toEqual(['At last.', ASKING]);
});

test('events arrive as they are sent, and an abandoned stream keeps its prompt without holding up close', async () => {
  const { memory, home, faults } = await testMemory();
  const url = await server((_, response) => {
    const delta = { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'Half a' } };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(`event: ${delta.type}\ndata: ${JSON.stringify(delta)}\n\n`);
  });
  for await (const _ of await memory.wrap(clientOf(url)).messages.create({ ...asking(ASKING), stream: true })) {
    expect(await memory.list()).toEqual([]);
    break;
  }
  await memory.close();
  expect(faults).toEqual([]);
  expect(await historyOf((await testMemory({ home })).memory)).toEqual([ASKING]);
});

test('when memory fails the request goes through as it was, and the fault is reported', async () => {
  const { memory, client, requests, faults } = await wrapped();
  await memory.close();
  expect((await client.messages.create(asking(ASKING))).content[0].text).toBe('OK');
  expect(requests[0].messages).toEqual(asking(ASKING).messages);
  expect(faults).toEqual([expect.stringContaining('recall: This memory is closed')]);
  expect(() => memory.wrap({})).toThrow('@anthropic-ai/sdk');
});
