import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/system/paths.ts';
import { execute, sandbox } from './support/sandbox.ts';
import { write } from './support/scratch.ts';

test('the packed tarball works outside the checkout, as a command and as a library', { timeout: 300_000 }, async () => {
  const box = sandbox();
  const app = join(box.root, 'app');
  write(join(app, 'package.json'), '{}');
  async function succeed(command, args, cwd = app) {
    const shell = command === 'npm' && process.platform === 'win32';
    const { code, stdout, stderr } = await execute(command, args, { cwd, env: box.env, shell });
    expect(code, stderr).toBe(0);
    return stdout;
  }

  // Packed from a copy with no scripts, since npm would else build again under the other tests.
  const copy = join(box.root, 'copy');
  const manifest = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
  write(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  for (const part of manifest.files) cpSync(join(packageRoot, part), join(copy, part), { recursive: true });
  const tarball = join(copy, (await succeed('npm', ['pack', '--silent'], copy)).trim());
  await succeed('npm', ['install', '--no-audit', '--prefer-offline', tarball]);

  const bin = join(app, 'node_modules', manifest.name, manifest.bin.stet);
  const stet = (...args) => succeed(process.execPath, [bin, ...args]);
  await stet('setup', '--yes');
  await stet('remember', 'Deploys go through the blue pipeline');
  expect(await stet('search', 'pipeline')).toContain('blue pipeline');
  await stet('doctor');
  const script = `console.log(typeof (await import('${manifest.name}')).openMemory)`;
  expect(await succeed(process.execPath, ['--input-type=module', '-e', script])).toBe('function\n');
});
