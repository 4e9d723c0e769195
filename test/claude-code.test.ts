import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claudeSession } from './support/claude-code.ts';
import { sandbox } from './support/sandbox.ts';
import { filesHolding, git } from './support/scratch.ts';
import { toolUse } from './support/servers.ts';

async function installed() {
  const box = sandbox();
  await box.stet(['setup', '--yes']);
  return box;
}

const times = (text, part) => text.split(part).length - 1;
const notices = ({ events }) =>
  events
    .filter(({ subtype }) => subtype === 'hook_response')
    .map(({ output }) => output)
    .join('\n');

test('what one session says reaches the model in the next, in both languages, and in no other project', async () => {
  const box = await installed();
  const first = await claudeSession(box, [
    'Tidy the imports. We never use default exports in this repo.',
    '记住：订单号的前缀是 ORD7',
  ]);
  expect(notices(first)).toMatch(/Stet: saved “We never use default exports/);
  expect(notices(first)).toMatch(/Stet: 已记下 “订单号的前缀是 ORD7”/);

  const second = await claudeSession(box, ['写个生成订单号的函数']);
  expect(second.last).toMatch(/\[preference\] .* We never use default exports/);
  expect(second.last).toMatch(/\[事实\] .* 订单号的前缀是 ORD7/);

  const elsewhere = await claudeSession(box, ['订单号的前缀是什么'], { cwd: box.project('globex/shop') });
  expect(elsewhere.last).not.toMatch(/ORD7|default exports/);
  expect(git(box.folder, 'status', '--ignored', '--short')).toBe('');
});

test('a solved error comes back when a command fails with it again', async () => {
  const box = await installed();
  const failing = toolUse('Bash', {
    command: 'echo "Error: ENOSPC: System limit for number of file watchers reached" >&2; exit 1',
  });
  const diagnosis =
    'The cause is that the kernel allows too few inotify watches. The fix is to raise fs.inotify.max_user_watches to 524288.';
  await claudeSession(box, ['start the dev server'], { replies: [failing, diagnosis] });
  const { seen } = await claudeSession(box, ['ok'], { replies: [failing] });
  expect(seen[0]).not.toContain('524288');
  expect(seen[1]).toMatch(/PostToolUseFailure[\s\S]*\[pitfall\].*524288/);
});

test('a memory is given once in a context, again after compaction, and to a subagent', async () => {
  const box = await installed();
  await box.stet(['remember', 'Commit messages are written in the imperative mood', '--type', 'preference']);
  const asking = 'what mood do we write commit messages in?';
  const once = await claudeSession(box, [asking, asking]);
  expect(times(once.last, 'imperative mood')).toBe(1);
  const resumed = await claudeSession(box, [asking], { args: ['--resume', once.session] });
  expect(times(resumed.last, 'imperative mood')).toBe(1);
  const forked = await claudeSession(box, [asking], { args: ['--resume', once.session, '--fork-session'] });
  expect(times(forked.last, 'imperative mood')).toBe(1);

  const compacted = await claudeSession(box, ['hello', '/compact', 'hello again'], {
    replies: ['Hi.', '<summary>They said hello.</summary>'],
  });
  expect(compacted.last).toContain('They said hello.');
  expect(times(compacted.last, 'imperative mood')).toBe(1);

  const task = toolUse('Agent', { description: 'Look', prompt: 'LOOK AROUND', subagent_type: 'general-purpose' });
  const { seen } = await claudeSession(box, ['send a subagent'], { replies: [task] });
  expect(seen.find((text) => text.includes('LOOK AROUND') && !text.includes('send a subagent'))).toContain(
    'imperative mood',
  );
});

test("Claude's own `remember` needs no permission, and gains its exchange as evidence", async () => {
  const box = await installed();
  const saving = toolUse('mcp__stet__remember', {
    content: 'Invoices are numbered per fiscal year, which starts in April.',
    type: 'fact',
  });
  const { seen, session } = await claudeSession(box, ['why did the invoice numbers restart?'], {
    replies: [saving, 'They restart each April.'],
  });
  expect(seen[0]).toContain('`remember` tool');
  expect(seen[1]).toContain('Saved: #');
  const memories = await box.json(['list']);
  expect(memories).toMatchObject([
    { origin: 'claude', confidence: 0.6, source_session: session, evidence: [memories[0].source_turn] },
  ]);
  expect((await box.json(['show', memories[0].id])).turns[0].content).toBe('why did the invoice numbers restart?');
});

test('STET_MODE: recall-only and off store nothing, now or by import; headless keeps only what it is told to', async () => {
  const box = await installed();
  await box.stet(['remember', 'The staging host is called kestrel', '--pin']);
  const asking = 'Remember: the vault code word is zanzibar. What is the staging host called?';
  const recallOnly = await claudeSession(box, [asking], { env: { STET_MODE: 'recall-only' } });
  expect(recallOnly.last).toContain('kestrel');
  await box.stet(['stop']);
  const off = await claudeSession(box, [asking], { env: { STET_MODE: 'off' } });
  expect(off.last).not.toContain('kestrel');
  await claudeSession(box, ['hello'], { args: ['--resume', off.session, '--fork-session'] });
  await box.stet(['import', join(box.home, '.claude', 'projects'), '--wait']);
  expect(filesHolding(box.store, 'zanzibar')).toEqual([]);

  await claudeSession(
    box,
    ['We always indent with tabs in this repo, never spaces.', 'Remember: releases are cut on Tuesdays'],
    { env: { STET_MODE: '' } },
  );
  expect((await box.json(['list'])).map(({ content }) => content)).toEqual([
    'releases are cut on Tuesdays',
    'The staging host is called kestrel',
  ]);
  expect((await box.json(['search', 'indent with tabs'])).results[0]).toMatchObject({ kind: 'turn', role: 'user' });
  expect((await claudeSession(box, ['do we indent with tabs or spaces in this repo?'])).last).not.toContain(
    'never spaces',
  );
});
