// The real Gemini CLI and Codex CLI, beside the real Claude Code, each before a scripted API.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { claudeSession } from './support/claude-code.ts';
import { codexCli, fetched, geminiCli } from './support/other-clients.ts';
import { sandbox } from './support/sandbox.ts';
import { filesHolding, write } from './support/scratch.ts';
import { toolUse } from './support/servers.ts';

beforeAll(() => Promise.all([fetched('gemini'), fetched('codex')]), 600_000);

async function installed(open) {
  const box = sandbox();
  const client = await open(box);
  await box.stet(['setup', '--yes']);
  await client.approveHooks?.();
  return { box, ...client };
}

const BOTH = [
  ['Gemini CLI', geminiCli],
  ['Codex CLI', codexCli],
];

test.each(BOTH)('a fact said in Claude Code reaches the model in %s, and the other way round', async (_, open) => {
  const { box, ask } = await installed(open);
  await claudeSession(box, ['Remember: the staging host is called kestrel', 'thanks']);
  expect((await ask('What is the staging host called?')).last).toMatch(
    /\[fact\] .* the staging host is called kestrel/,
  );

  await ask('记住：订单号的前缀是 ORD7');
  expect((await claudeSession(box, ['写个生成订单号的函数'])).last).toMatch(/\[事实\] .* 订单号的前缀是 ORD7/);
  expect((await box.json(['doctor'])).findings.filter(({ level }) => level === 'fault')).toEqual([]);
});

test.each(BOTH)('run by a script, %s keeps only what it is told to, unless STET_MODE is on', async (_, open) => {
  const { box, ask } = await installed(open);
  const rule = 'Tidy the imports. We never use default exports in this repo.';
  await ask(rule, { env: { STET_MODE: '' } });
  expect(await box.json(['list'])).toEqual([]);
  expect((await box.json(['search', 'default exports'])).results[0]).toMatchObject({ kind: 'turn', content: rule });
  await ask(rule);
  expect(await box.json(['list'])).toMatchObject([{ content: expect.stringContaining('never use default exports') }]);
});

test('Gemini CLI: the tools work, a failed command is kept, and a file named with @ is not', async () => {
  const { box, ask } = await installed(geminiCli);
  write(join(box.folder, 'notes.txt'), 'Remember: the code word is zanzibar');
  const { last } = await ask('read @notes.txt and build', {
    args: ['--allowed-tools', 'run_shell_command,mcp_stet_remember'],
    replies: [
      toolUse('run_shell_command', { command: 'ls no-such-ledger' }),
      toolUse('mcp_stet_remember', { content: 'Prices are stored in cents' }),
    ],
  });
  expect(last).toMatch(/zanzibar[\s\S]*Saved: #/);
  expect(await box.json(['list'])).toMatchObject([{ content: 'Prices are stored in cents' }]);
  expect((await box.json(['search', 'no-such-ledger', '--source', 'history'])).results[0].role).toBe('error');
  expect([...filesHolding(box.store, 'zanzibar'), ...filesHolding(box.store, 'hook_context')]).toEqual([]);
});

test('Codex CLI: the tools work at once, the hooks wait for trust, and uninstall keeps what Codex has added', async () => {
  const box = sandbox();
  const { ask, approveHooks } = await codexCli(box);
  await box.stet(['setup', '--yes']);
  await box.stet(['remember', 'The staging host is called kestrel']);
  const search = {
    type: 'function_call',
    call_id: 'c',
    namespace: 'mcp__stet',
    name: 'search',
    arguments: '{"query":"staging"}',
  };
  const { seen } = await ask('What is the staging host called?', { replies: [search] });
  expect(seen[0]).not.toContain('kestrel');
  expect(seen[1]).toContain('kestrel');

  expect(await approveHooks()).toHaveLength(5);
  await box.stet(['uninstall', '--yes']);
  const config = readFileSync(join(box.home, '.codex', 'config.toml'), 'utf8');
  expect(config).toContain('trusted_hash');
  expect(config).not.toContain('mcp_servers');
  expect((await ask('What is the staging host called?')).last).not.toContain('kestrel');
});
