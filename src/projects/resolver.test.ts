import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { testEngine } from '../../test/support/engine.ts';
import { git, repository } from '../../test/support/scratch.ts';
import { normalisedRemote } from './identity.ts';

async function places() {
  const t = await testEngine({ embedder: () => undefined });
  return { ...t, at: async (folder) => (await t.engine.runtime.resolver.ofFolder(t.store, folder, 'now')).project };
}

test.each([
  'https://GitHub.com/Acme/Shop.git',
  'git@github.com:acme/shop',
  'ssh://git@ssh.github.com:443/acme/shop.git',
  'https://me:p@ss@github.com/acme/shop/',
])('%s is github.com/acme/shop', (remote) => {
  expect(normalisedRemote(remote)).toBe('github.com/acme/shop');
});

test('clones, worktrees, subfolders and a renamed folder are one project; a namesake is not', async () => {
  const { root, folder, at } = await places();
  const id = await at(folder);
  git(folder, 'worktree', 'add', '-q', join(root, 'tree'));
  git(root, 'clone', '-q', folder, 'copy');
  mkdirSync(join(folder, 'src'));
  const overSsh = repository(join(root, 'other'), 'git@git.example.com:acme/shop.git');
  for (const same of [join(root, 'tree'), join(root, 'copy'), join(folder, 'src'), overSsh])
    expect(await at(same)).toBe(id);
  rmSync(join(root, 'tree'), { recursive: true });
  expect(await at(join(root, 'tree'))).toBe(id);
  renameSync(folder, join(root, 'renamed'));
  expect(await at(join(root, 'renamed'))).toBe(id);
  expect(await at(repository(join(root, 'b', 'shop'), 'https://git.example.com/globex/shop'))).not.toBe(id);
});

test('a folder keeps its memory as it gains a repository and a remote, but two remotes never merge', async () => {
  const { root, at, remember, call } = await places();
  const folder = join(root, 'novel');
  mkdirSync(folder);
  await remember('The narrator is never named', {}, { folder });
  const found = async () => {
    await at(folder);
    return (await call('search', { query: 'narrator' }, { folder })).results.length;
  };
  repository(folder, null);
  expect(await found()).toBe(1);
  git(folder, 'remote', 'add', 'origin', 'https://git.example.com/me/novel');
  expect(await found()).toBe(1);
  git(folder, 'remote', 'set-url', 'origin', 'https://git.example.com/me/sequel');
  expect(await found()).toBe(0);
});

test('what is said in the home folder is found by search and never injected', async () => {
  const { root, at, remember, prompt, brief, call } = await places();
  onTestFinished(() => vi.unstubAllEnvs());
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, root);
  expect([await at(root), await at(join(root, 'Downloads'))]).toEqual(['unfiled', 'unfiled']);
  await remember('The wifi router is in the hall cupboard', { pinned: true }, { folder: root });
  expect((await call('search', { query: 'router' }, { folder: root })).results).toHaveLength(1);
  expect((await prompt('where is the wifi router?', { folder: root })) + (await brief({ folder: root }))).not.toContain(
    'cupboard',
  );
});
