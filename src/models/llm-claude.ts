import { tmpdir } from 'node:os';
import { text } from 'node:stream/consumers';
import { spawn } from 'cross-spawn';
import { StetError } from '../system/errors.ts';
import { parsedOrNull } from '../system/json.ts';
import { LLM_TIMEOUT_MS, type Llm, type LlmChoice } from './llm.ts';

interface Result {
  is_error?: boolean;
  result?: string;
  structured_output?: unknown;
}

/** The person's own `claude -p`, with no tools, hooks, MCP servers, project files or saved transcript. */
export function claudeCode({ model = 'haiku' }: LlmChoice): Llm {
  return {
    async complete({ system, input, schema }) {
      const isolation = ['--safe-mode', '--no-session-persistence', '--tools', ''];
      const answer = ['--output-format', 'json', '--json-schema', JSON.stringify(schema)];
      // An argument cannot hold a line break on Windows.
      const child = spawn(
        'claude',
        ['-p', ...isolation, '--model', model, '--system-prompt', system.replace(/\s*\n\s*/g, ' '), ...answer],
        {
          cwd: tmpdir(),
          // Managed hooks run even in safe mode, so Stet's own are told to do nothing. Without the second, `@path` reads a file.
          env: { ...process.env, STET_READING: '1', CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' },
          timeout: LLM_TIMEOUT_MS,
          killSignal: 'SIGKILL',
          windowsHide: true,
        },
      );
      const stop = (): boolean => child.kill('SIGKILL');
      process.once('exit', stop);
      const ended = new Promise<void>((done, fail) => {
        child.on('close', () => done());
        child.on('error', ({ message }) =>
          fail(
            new StetError(
              'unavailable',
              `The reader could not start \`claude\` (${message}). Put it on PATH, or choose another reader.`,
            ),
          ),
        );
      }).finally(() => process.off('exit', stop));
      // Input that starts with a slash would run as a command.
      child.stdin.on('error', () => {}).end(`Conversations to read:\n${input}`);
      const [printed, complaint] = await Promise.all([text(child.stdout), text(child.stderr), ended]);
      const result = (parsedOrNull(printed) ?? {}) as Result;
      // It reports success for prose, and for "Not logged in" too.
      if (result.structured_output && !result.is_error) return JSON.stringify(result.structured_output);
      throw new StetError(
        'unavailable',
        `\`claude -p\` gave no structured answer: ${(result.result || complaint || 'it printed nothing').trim().slice(0, 160)}`,
      );
    },
  };
}
