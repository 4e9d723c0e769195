import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { BIN } from './sandbox.ts';

/** STET_TEST_BROWSER, or else a Chromium on PATH. */
export const BROWSER =
  process.env.STET_TEST_BROWSER ||
  ['chromium', 'chromium-browser', 'google-chrome', 'chrome.exe']
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);

/** Runs `stet ui` in a sandbox until the test ends, and returns the address that it prints. */
export async function startViewer({ env, folder }) {
  const child = spawn(process.execPath, [BIN, 'ui', '--no-open'], { env, cwd: folder });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill();
    await closed;
  });
  for await (const line of createInterface(child.stdout)) return new URL(line);
  throw new Error(`stet ui printed no address: ${child.stderr.read()}`);
}
