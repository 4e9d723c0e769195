import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import Sqlite from 'better-sqlite3';
import { afterAll, expect, onTestFinished } from 'vitest';
import { packageRoot } from '../../src/system/paths.ts';
import { readCard } from '../../src/worker/protocol.ts';
import { BIN, sandbox } from '../support/sandbox.ts';
import { scratch } from '../support/scratch.ts';

export const isWindows = process.platform === 'win32';
/** The full sizes, which take too long for every run. */
export const isLong = Boolean(process.env.STET_LONG_TESTS);
export const PATIENTLY = { timeout: 60_000, interval: 100 };
export const COURIER = 'The courier API allows 40 calls a minute';
export const ABOUT_COURIER = 'how many calls a minute does the courier API allow?';
/** The start of a script that uses the built library. */
export const LIBRARY = `import { openMemory } from ${JSON.stringify(pathToFileURL(join(packageRoot, 'dist', 'index.js')).href)};`;

const emptyHub = createServer((_, response) => response.writeHead(404).end());
await new Promise((done) => emptyHub.listen(0, '127.0.0.1', done));
afterAll(() => void emptyHub.close());

/** A sandbox with no model, which these tests have no use for, and no way to fetch one. */
export function keywordBox(extra = {}) {
  const box = sandbox({ STET_CACHE: scratch(), HF_ENDPOINT: `http://127.0.0.1:${emptyHub.address().port}`, ...extra });
  const file = join(box.store, 'stet.db');

  function rows(query, path = file) {
    const db = new Sqlite(path, { readonly: true });
    try {
      return db.prepare(query).all();
    } finally {
      db.close();
    }
  }

  return {
    ...box,
    file,
    rows,
    column: (query) => rows(query).map((row) => Object.values(row)[0]),
    workerPid: () => readCard(box.store)?.pid,
    contents: async () => (await box.json(['list', '--all'])).map(({ content }) => content).sort(),
    findings: async (...flags) => JSON.parse((await box.run(['doctor', '--json', ...flags])).stdout).findings,
    /** For a pinned memory, which no gate withholds. On a busy machine a hook may miss its deadline, so it is asked again. */
    recalls: (text, hook = () => box.hook('SessionStart')) =>
      expect.poll(async () => JSON.stringify(await hook()), PATIENTLY).toContain(text),
  };
}

export async function mcpSession({ env, folder }) {
  const transport = new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], env, cwd: folder });
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (name, input) => client.callTool({ name, arguments: input });
  const hook = async (event, fields) =>
    (await call('hook', { hook_event_name: event, session_id: crypto.randomUUID(), cwd: folder, ...fields })).content[0]
      .text;
  return { pid: transport.pid, call, hook, close: () => client.close() };
}

export function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** A process that has ended but that nobody has waited for still takes signals, so its state is read. */
export function isAlive(pid) {
  if (!signal(pid, 0)) return false;
  if (process.platform !== 'linux') return true;
  return !/\) Z /.test(readOrEmpty(`/proc/${pid}/stat`));
}

function readOrEmpty(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return ') Z ';
  }
}

/** The ids that each worker process of a test has noted when it started. */
export function workersStarted(log) {
  return readFileSync(log, 'utf8').split('\n').filter(Boolean).map(Number);
}

/** The same numbers for the same seed, from 0 up to 1. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 2246822519) >>> 0) / 2 ** 32;
  };
}

/** A statement like no other, so that the reconciler takes none for a repeat. */
export function statement(random) {
  const word = () => Array.from({ length: 7 }, () => 'bcdfgklmnprstvz'[Math.floor(random() * 15)]).join('');
  return `${word()} ${word()} holds ${word()} ${word()}`;
}
