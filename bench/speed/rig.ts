import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Caller } from '../../src/engine/caller.ts';
import type { Output } from '../../src/engine/engine.ts';
import type { Input, OperationName } from '../../src/engine/schemas.ts';
import { StetError } from '../../src/system/errors.ts';
import { cacheFolder, packageRoot } from '../../src/system/paths.ts';
import { readCard } from '../../src/worker/address.ts';
import { WorkerClient } from '../../src/worker/client.ts';
import type { Generator } from './generator.ts';
import { TranscriptFile } from './transcript.ts';

export interface McpSession {
  pid: number;
  call(tool: string, input: Record<string, unknown>): Promise<void>;
}

export const BIN = join(packageRoot, 'dist', 'stet.js');
/** Extra certificates more than double Node's start, and the rest would reach the person's own settings. */
const NOT_INHERITED = /^(?:NODE_EXTRA_CA_CERTS|NODE_OPTIONS|STET_|CLAUDE|ANTHROPIC|XDG_)/i;
const SLOWEST_CALL_MS = 600_000;

/** The built product in a scratch home, with one project. */
export class Rig {
  readonly root: string;
  readonly home: string;
  readonly folder: string;
  readonly generator: Generator;
  readonly env: Record<string, string>;
  readonly #clients: Client[] = [];
  #worker: WorkerClient | undefined;

  constructor(root: string, generator: Generator) {
    const user = join(root, 'user');
    this.root = root;
    this.generator = generator;
    this.home = join(root, 'store');
    this.folder = join(user, 'code', 'shop');
    for (const folder of [this.folder, join(root, 'gauges')]) mkdirSync(folder, { recursive: true });
    this.env = {
      ...(Object.fromEntries(Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name))) as object),
      HOME: user,
      USERPROFILE: user,
      LOCALAPPDATA: join(user, 'AppData', 'Local'),
      CLAUDE_CONFIG_DIR: join(user, '.claude'),
      STET_HOME: this.home,
      STET_CACHE: cacheFolder(),
      STET_BENCH_GAUGES: join(root, 'gauges'),
    };
  }

  async node(args: string[], input = ''): Promise<string> {
    const running = promisify(execFile)(process.execPath, args, {
      cwd: this.folder,
      env: this.env,
      maxBuffer: Infinity,
    });
    // A process that reads no input may be gone before it is written.
    running.child.stdin!.on('error', () => {}).end(input);
    return (await running).stdout;
  }

  stet(...args: string[]): Promise<string> {
    return this.node([BIN, ...args]);
  }

  hook(payload: object): Promise<string> {
    return this.node([BIN, 'hook'], JSON.stringify(payload));
  }

  /** For what a timing needs done beforehand. The command line starts the worker, so that it is the built one. */
  async call<Name extends OperationName>(
    name: Name,
    input: Input<Name>,
    caller: Caller = { folder: this.folder },
  ): Promise<Output<Name>> {
    if (!this.#worker) await this.stet('brief');
    this.#worker ??= new WorkerClient(this.home);
    return this.#worker.call(name, caller, input);
  }

  transcript(folder = 'live'): TranscriptFile {
    return new TranscriptFile(join(this.root, folder), this.folder);
  }

  /** What one open session of Claude Code adds: a `stet mcp` process. */
  async session(): Promise<McpSession> {
    const client = new Client({ name: 'bench', version: '1' });
    const server = { command: process.execPath, args: [BIN, 'mcp'], cwd: this.folder, env: this.env };
    const transport = new StdioClientTransport(server);
    this.#clients.push(client);
    await client.connect(transport);
    return {
      pid: transport.pid!,
      async call(name, input) {
        const { isError, content } = await client.callTool({ name, arguments: input }, { timeout: SLOWEST_CALL_MS });
        if (isError) throw new StetError('unavailable', `The ${name} tool failed: ${JSON.stringify(content)}`);
      },
    };
  }

  /** The processes started from now until `stop` say how much memory they hold. */
  fitGauges(): void {
    this.env.NODE_OPTIONS = `--import=${new URL('gauge.js', import.meta.url)}`;
  }

  /** Resident bytes, of the worker unless another process is named. */
  gauge(pid: number = readCard(this.home)!.pid): { now: number; peak: number } {
    const readings = readFileSync(join(this.root, 'gauges', String(pid)), 'utf8').split('\n');
    return JSON.parse(readings.at(-2)!);
  }

  /** Ends every session and the worker. */
  async stop(): Promise<void> {
    for (const client of this.#clients.splice(0)) await client.close();
    this.#worker?.close();
    this.#worker = undefined;
    delete this.env.NODE_OPTIONS;
    await this.stet('stop');
  }
}
