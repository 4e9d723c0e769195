import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Message } from '../setting.ts';

/** A session's file, in the form that Claude Code writes. */
export class TranscriptFile {
  readonly session: string = randomUUID();
  readonly path: string;
  readonly #cwd: string;
  bytes = 0;

  constructor(folder: string, cwd: string) {
    mkdirSync(folder, { recursive: true });
    this.path = join(folder, `${this.session}.jsonl`);
    this.#cwd = cwd;
  }

  /** With `toolOutput`, Claude reads a file that holds it after each prompt. */
  add(messages: Message[], toolOutput?: string): void {
    const lines = messages.flatMap(({ role, text, at }) => {
      if (role === 'assistant') return this.#line(role, [{ type: 'text', text }], at);
      if (!toolOutput) return this.#line(role, text, at);
      const id = `toolu_${randomUUID()}`;
      return [
        this.#line('user', text, at),
        this.#line('assistant', [{ type: 'tool_use', id, name: 'Read', input: { file_path: 'notes.md' } }], at),
        this.#line('user', [{ type: 'tool_result', tool_use_id: id, content: toolOutput }], at),
      ];
    });
    const data = Buffer.from(lines.join(''));
    appendFileSync(this.path, data);
    this.bytes += data.length;
  }

  #line(role: Message['role'], content: unknown, at: number): string {
    const place = { sessionId: this.session, cwd: this.#cwd, entrypoint: 'cli', timestamp: new Date(at).toISOString() };
    return `${JSON.stringify({ type: role, uuid: randomUUID(), ...place, message: { role, content } })}\n`;
  }
}
