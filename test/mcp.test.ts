import { serve } from '@hono/node-server';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test } from 'vitest';
import { tokensOf } from '../src/language/size.ts';
import { mcpServer } from '../src/mcp/server.ts';
import { testEngine } from './support/engine.ts';
import { connected } from './support/mcp.ts';
import { fetched } from './support/other-clients.ts';
import { execute, sandbox } from './support/sandbox.ts';
import { scratch } from './support/scratch.ts';
import { Transcript } from './support/transcript.ts';

test('lists five tools, in under 700 tokens', async () => {
  const { client } = await connected(sandbox());
  const { tools } = await client.listTools();
  expect(client.getInstructions()).toBeUndefined();
  expect(Object.keys(client.getServerCapabilities())).toEqual(['tools']);
  expect(tools.map(({ name }) => name)).toEqual(['search', 'conversation', 'remember', 'update', 'forget']);
  expect(tokensOf(JSON.stringify(tools))).toBeLessThan(700);
});

test('remembers, replaces, searches, updates and forgets', async () => {
  const { call } = await connected(sandbox());
  const idIn = ({ text }) => /#(\w+)/.exec(text)[1];
  const old = idIn(await call('remember', { content: 'Thumbnails are made by the image-proxy service' }));
  const saved = await call('remember', { content: 'Cloudinary resizes every picture', replaces: [`#${old}`] });
  expect(saved.text).toContain(`Replaced: #${old}`);

  const { structuredContent } = await call('search', { query: 'what makes thumbnails' });
  expect(structuredContent.results).toMatchObject([{ kind: 'memory', content: 'Cloudinary resizes every picture' }]);
  expect((await call('update', { id: idIn(saved), content: 'Imgix resizes every picture' })).text).toContain('Imgix');
  expect((await call('forget', { id: idIn(saved) })).text).toContain('Memories: 1');
  expect((await call('search', { query: 'Imgix' })).text).toBe('Nothing found.');
});

test('reads the conversation round a result', async () => {
  const box = sandbox();
  const { path } = new Transcript(box.root, box.folder).talk(
    ['what colour is the banner?', 'It is teal.'],
    ['and the footer?', 'Slate grey.'],
  );
  await box.stet(['import', path, '--wait']);
  const { call } = await connected(box);
  const [{ id }] = (await call('search', { query: 'footer', source: 'history', limit: 1 })).structuredContent.results;
  expect((await call('conversation', { id, around: 1 })).text).toMatch(
    /It is teal\.\n.*and the footer\?\n.*Slate grey\.$/,
  );
});

test('bad input is an error that names its cause, and the model reaches no further than its tools', async () => {
  const box = sandbox();
  const other = await box.json(['remember', 'Globex bills quarterly'], { cwd: box.project('globex/billing') });
  const { call } = await connected(box);
  expect(await call('search', { query: 'x', since: 'last week' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('since: write a date'),
  });
  expect(await call('remember', { content: 'x'.repeat(2001) })).toMatchObject({
    isError: true,
    text: expect.stringContaining('2000 characters'),
  });
  expect((await call('forget', { id: other.id })).isError).toBe(true);
  expect((await call('forget', { project: 'globex/billing' })).isError).toBe(true);
  expect(await box.json(['list', '--all'])).toHaveLength(1);
  await expect(call('constructor', {})).rejects.toThrow('no tool');
});

async function desktop(env = {}) {
  const box = sandbox();
  await box.stet(['remember', 'Prices are stored in cents', '--pin']);
  await box.stet(['remember', 'Always answer briefly', '--global']);
  return { box, ...(await connected(box, { env: { STET_CLIENT: 'claude-desktop', ...env } })) };
}

test('a client with no hooks is told when to ask, and has the brief as a tool, a resource and a prompt', async () => {
  const { client, call } = await desktop();
  expect(client.getInstructions()).toContain('`brief`');
  const { text } = await call('brief', {});
  expect(text).toMatch(/Always answer briefly[\s\S]*Projects: acme\/shop\./);
  expect(text).not.toContain('cents');

  const brief = (await call('brief', { project: 'shop' })).text;
  expect(brief).toContain('Prices are stored in cents');
  const { uri } = (await client.listResources()).resources.at(-1);
  expect((await client.readResource({ uri })).contents).toMatchObject([{ text: brief }]);
  const { messages } = await client.getPrompt({ name: 'brief', arguments: { project: 'shop' } });
  expect(messages[0].content.text).toContain(brief);
  const argument = { name: 'project', value: 'SH' };
  expect((await client.complete({ ref: { type: 'ref/prompt', name: 'brief' }, argument })).completion.values).toEqual([
    'acme/shop',
  ]);
  for (const wrong of ['stet://brief/nowhere', 'stet://brief/%E0', 'stet://other'])
    await expect(client.readResource({ uri: wrong }), wrong).rejects.toMatchObject({ code: -32602 });
});

test('with no folder a project is named, and only on purpose is a new one started', async () => {
  const { box, call } = await desktop();
  const content = 'The heroine is called 林晚';
  expect(await call('remember', { content, project: 'shpo' })).toMatchObject({
    isError: true,
    text: expect.stringContaining('Projects: acme/shop.'),
  });
  expect((await call('brief', { project: 'shpo', new_project: true })).isError).toBe(true);
  expect((await call('remember', { content, project: 'global' })).isError).toBe(true);
  expect((await call('remember', { content, project: 'a <private>b', new_project: true })).isError).toBe(true);
  expect((await call('remember', { content, project: 7 })).isError).toBe(true);

  const [, id] = /#(\w+)/.exec((await call('remember', { content, project: '小说', new_project: true })).text);
  expect((await call('search', { query: 'heroine', project: '小说' })).text).toContain('林晚');
  expect((await call('search', { query: 'heroine', project: 'shop' })).text).not.toContain('林晚');
  expect((await call('forget', { id, project: 'shop' })).isError).toBe(true);
  expect((await call('update', { id, project: '小说', pinned: true })).text).toContain('Now active');
  expect((await call('remember', { content: 'The dentist is on Elm Street' })).text).toContain('in no project');
  expect(new Set((await box.json(['list', '--all'])).map(({ project }) => project))).toEqual(
    new Set(['git.example.com/acme/shop', 'global', '小说', 'unfiled']),
  );
});

test('with STET_MODE off, no door gives the brief or the names of projects', async () => {
  const { client, call } = await desktop({ STET_MODE: 'off' });
  expect((await call('brief', { project: 'shop' })).isError).toBe(true);
  expect((await client.listResources()).resources).toHaveLength(1);
  await expect(client.readResource({ uri: 'stet://brief/shop' })).rejects.toThrow('off');
  await expect(client.getPrompt({ name: 'brief', arguments: { project: 'x' } })).rejects.toThrow('off');
});

// The suite speaks HTTP alone. Its other scenarios need tools and resources of its own invention, or test a transport.
test("passes the conformance suite's scenarios that fit any server", async () => {
  const { engine } = await testEngine({ embedder: () => undefined });
  const handler = createMcpHandler(() => mcpServer({ operations: engine, caller: () => ({}), hookless: true }));
  const { port } = await new Promise((done) => {
    const http = serve({ fetch: (request) => handler.fetch(request), hostname: '127.0.0.1', port: 0 }, done);
    onTestFinished(() => void http.close());
  });
  const suite = [await fetched('conformance'), 'server', '--url', `http://127.0.0.1:${port}/mcp`, '--scenario'];
  for (const scenario of [
    'server-initialize',
    'ping',
    'tools-list',
    'resources-list',
    'prompts-list',
    'completion-complete',
  ]) {
    const { code, stdout } = await execute(process.execPath, [...suite, scenario], { cwd: scratch() });
    expect({ code, stdout }, scenario).toEqual({ code: 0, stdout: expect.stringMatching(/Passed: [1-9].*, 0 failed/) });
  }
});
