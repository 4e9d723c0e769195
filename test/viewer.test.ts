import { once } from 'node:events';
import { request } from 'node:http';
import { json as bodyOf } from 'node:stream/consumers';
import { chromium } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { serveViewer } from '../src/http/viewer.ts';
import { testEngine } from './support/engine.ts';
import { plant, plantConflict } from './support/memories.ts';
import { sandbox } from './support/sandbox.ts';
import { BROWSER, startViewer } from './support/viewer.ts';

test('the server answers only its own pages, with the token', async () => {
  const box = sandbox();
  await box.stet(['remember', 'Prices are stored in cents']);
  const url = await startViewer(box);
  const authorization = `Bearer ${url.hash.replace('#token=', '')}`;
  async function ask(path, headers = { authorization }, body = undefined) {
    const [response] = await once(
      request(new URL(path, url), { headers, method: body ? 'POST' : 'GET', agent: false }).end(body),
      'response',
    );
    return { status: response.statusCode, ...(await bodyOf(response)) };
  }

  expect(url.hostname).toBe('127.0.0.1');
  expect(await ask('/api/memories?query=cent&limit=5')).toMatchObject({
    status: 200,
    total: 1,
    memories: [{ content: 'Prices are stored in cents' }],
  });
  expect((await ask('/api/memories', {})).status).toBe(401);
  expect((await ask('/api/browse', { authorization: 'Bearer wrong' }, '{}')).status).toBe(401);
  expect((await ask('/api/memories', { authorization, host: `example.com:${url.port}` })).status).toBe(403);
  expect((await ask('/api/browse', { authorization, origin: 'https://example.com' }, '{}')).status).toBe(403);
  expect((await ask('/api/import', { authorization }, '{}')).status).toBe(404);
  expect((await ask('/api/browse', { authorization }, '{bad')).status).toBe(400);
  expect(await ask('/api/memories?limit=many')).toMatchObject({
    status: 400,
    error: { message: expect.stringContaining('limit') },
  });
  expect((await ask('/api/remember', { authorization, 'content-length': 1_000_000 }, '{')).status).toBe(413);
  expect((await fetch(url)).headers.get('content-security-policy')).toContain("default-src 'none'; script-src 'self'");
  await box.stet(['stop']);
  expect((await ask('/api/memories')).total).toBe(1);
});

test('the address that a browser is started with gives the token once', async () => {
  const { engine } = await testEngine({ embedder: () => undefined });
  const { url, onceUrl, close } = await serveViewer(engine, {}, 0);
  onTestFinished(close);
  const follow = async () => new URL((await fetch(onceUrl, { redirect: 'manual' })).headers.get('location'), url);
  expect((await follow()).href).toBe(url);
  expect((await follow()).hash).toBe('');
  await expect(serveViewer(engine, {}, Number(new URL(url).port))).rejects.toThrow('Could not listen');
});

if (!BROWSER) console.warn('The browser tests were skipped: put Chromium on PATH, or name it in STET_TEST_BROWSER.');

describe.skipIf(!BROWSER)('in a browser', () => {
  /** Opens the viewer. The test fails on any error in the page, and on any request that would leave the viewer. */
  async function open(box, options = {}) {
    const url = await startViewer(box);
    const browser = await chromium.launch({ executablePath: BROWSER });
    const page = await browser.newPage({ locale: 'en-GB', ...options });
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    await page.route(
      (asked) => asked.origin !== url.origin,
      (route) => {
        faults.push(route.request().url());
        return route.abort();
      },
    );
    onTestFinished(async () => {
      await browser.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url.href);
    const sees = (text) => page.getByText(text).first().waitFor();
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    return { page, sees, press, click: (name, role = 'button') => page.getByRole(role, { name }).last().click() };
  }

  const storeOf = async ({ root }) => (await testEngine({ root, embedder: () => undefined })).store;

  test('a wrong memory is traced from its injection and corrected, and the next prompt gets the right one', async () => {
    const box = sandbox();
    const prompt = 'Which port does the staging server listen on?';
    const injected = async () =>
      (await box.hook('UserPromptSubmit', { prompt })).hookSpecificOutput?.additionalContext ?? '';
    await box.stet(['remember', 'The staging server listens on port 8443']);
    expect(await injected()).toContain('port 8443');

    const { page, sees, click } = await open(box);
    await click('Sessions', 'link');
    await click('The staging server listens on port 8443', 'link');
    await page.getByRole('region', { name: 'When it was injected' }).getByText(prompt).waitFor();
    await click('Edit');
    await page.getByLabel('What to remember').fill('The staging server listens on port 9443');
    await click('Save');
    await sees('Before: The staging server listens on port 8443');
    await page.getByLabel('What to remember').waitFor({ state: 'detached' });
    await click('Close');
    await sees('Since edited');
    await page.getByRole('textbox', { name: 'Try a prompt' }).fill(prompt);
    await click('Try');
    await page.getByRole('region', { name: 'Try a prompt' }).getByText('port 9443').waitFor();

    const next = await injected();
    expect(next).toContain('port 9443');
    expect(next).not.toContain('8443');
  });

  test('the keyboard alone adds, finds, archives, reviews and undoes', async () => {
    const box = sandbox();
    const { older } = await plantConflict(await storeOf(box), 'global', 'Indent with tabs', 'Indent with spaces');
    const { page, sees, press } = await open(box);
    await sees('2 memories');
    await press('n');
    await page.locator('textarea:focus').pressSequentially('Deploys go out on Tuesdays');
    await press('Control+Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await sees('3 memories');
    await press('/');
    await page.keyboard.type('inde');
    await sees('2 memories');
    await press('Escape', 'j', 'x', 'j', 'x');
    await sees('2 selected');
    await press('a');
    await sees('Changed 2 memories.');
    expect(await box.json(['list'])).toMatchObject([{ content: 'Deploys go out on Tuesdays' }]);
    await press('u');
    await sees('Undone.');

    await press('Shift+R');
    await sees('Which holds?');
    await press('2');
    await sees('Nothing is up for review.');
    expect((await box.json(['show', older.id])).replaced).toHaveLength(1);
    await press('u');
    await sees('Which holds?');
  });

  test('stored text stays text, in Chinese and in the dark, until it is moved and forgotten', async () => {
    const box = sandbox();
    const content = '模板里写 <img src=x onerror="document.title=1"> 和 <b>粗体</b>';
    await plant(await storeOf(box), 'unfiled', content, { tags: ['<i>标签</i>'] });
    const { page, sees, click } = await open(box, { locale: 'zh-CN', colorScheme: 'dark' });
    await sees(content);
    expect(await page.locator('main :is(img, b, i)').count()).toBe(0);
    expect(await page.locator('html').getAttribute('data-mantine-color-scheme')).toBe('dark');
    await click('概览', 'link');
    await page
      .getByRole('region', { name: '累计记忆' })
      .locator('.recharts-area')
      .first()
      .waitFor({ state: 'attached' });

    await click('English');
    await page.reload();
    await click('Memories', 'link');
    await click('Select all on this page', 'checkbox');
    await click('Move');
    await page.getByRole('dialog').getByRole('combobox').click();
    await click('acme/shop', 'option');
    await page.getByRole('dialog').getByRole('button', { name: 'Move' }).click();
    await sees('Changed 1 memory.');
    expect(await box.json(['list'])).toMatchObject([{ content }]);
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await click('Forget');
    await page.getByRole('dialog').getByRole('button', { name: 'Forget' }).click();
    await sees('No memories yet.');
    expect(await box.json(['list', '--all'])).toEqual([]);
  });
});
