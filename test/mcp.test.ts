import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { tokensOf } from '../src/language/size.ts';
import { BIN, sandbox } from './support/sandbox.ts';
import { Transcript } from './support/transcript.ts';

async function connected(box, env = {}) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [BIN, 'mcp'],
      cwd: box.folder,
      env: { ...box.env, ...env },
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name, input) => {
    const result = await client.callTool({ name, arguments: input });
    return { ...result, text: result.content[0].text };
  };
  return { client, call };
}

test('lists five tools, in under 700 tokens', async () => {
  const { tools } = await (await connected(sandbox())).client.listTools();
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
