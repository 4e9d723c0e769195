import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { write } from './scratch.ts';

export const DAY = 86_400_000;

/** Writes a session's file as Claude Code does, record by record. Each method returns the record's uuid. */
export class Transcript {
  session = randomUUID();

  constructor(folder, cwd, { at = Date.now() - 60_000, entrypoint = 'cli' } = {}) {
    this.path = write(join(folder, `${this.session}.jsonl`), '');
    this.cwd = cwd;
    this.at = at;
    this.entrypoint = entrypoint;
  }

  record(fields) {
    this.at += 1000;
    const { session: sessionId, cwd, entrypoint } = this;
    const record = {
      parentUuid: null,
      isSidechain: false,
      uuid: randomUUID(),
      timestamp: new Date(this.at).toISOString(),
      sessionId,
      cwd,
      entrypoint,
      ...fields,
    };
    appendFileSync(this.path, `${JSON.stringify(record)}\n`);
    return record.uuid;
  }

  user(content, fields = {}) {
    return this.record({ type: 'user', message: { role: 'user', content }, ...fields });
  }

  assistant(content, fields = {}) {
    const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    return this.record({
      type: 'assistant',
      message: { role: 'assistant', model: 'claude', content: blocks },
      ...fields,
    });
  }

  tool(name, input, output, failed = false) {
    const id = `toolu_${randomUUID()}`;
    this.assistant([{ type: 'tool_use', id, name, input }]);
    return this.user([{ type: 'tool_result', tool_use_id: id, content: output, is_error: failed }]);
  }

  injected(text) {
    return this.record({ type: 'attachment', attachment: { type: 'hook_additional_context', content: [text] } });
  }

  /** Each exchange is `[prompt, reply]`, or `[prompt, the output of a failed command, reply]`. */
  talk(...exchanges) {
    for (const [prompt, ...rest] of exchanges) {
      this.user(prompt);
      if (rest.length > 1) this.tool('Bash', { command: 'make' }, `Exit code 1\n${rest[0]}`, true);
      this.assistant(rest.at(-1) ?? 'Done.');
    }
    return this;
  }
}
