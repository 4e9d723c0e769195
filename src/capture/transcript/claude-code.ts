import { idsIn } from '../../inject/block.ts';
import { withoutMachineText } from '../spans.ts';

/** What a transcript record means to Stet. Its text is not yet redacted. */
export type Happening =
  | { kind: 'said'; id: string; role: 'user' | 'assistant'; text: string }
  | { kind: 'failed'; id: string; command: string; output: string }
  | { kind: 'changed'; file: string }
  | { kind: 'recalled'; ids: string[] };

export interface Entry {
  happenings: Happening[];
  session: string | undefined;
  folder: string | undefined;
  at: number;
  headless: boolean;
}

/** Commands that have no result yet, by call id. A result's record does not repeat its command. */
export type OpenCommands = Map<string, string>;

type Json = Record<string, unknown>;

const SHELLS = new Set(['Bash', 'PowerShell']);
const EDITORS = new Set(['Edit', 'MultiEdit', 'Write', 'NotebookEdit']);
const MACHINE_PROMPT =
  /^(?:\[Request interrupted by user|Caveat: The messages below were generated|This session is being continued from a previous|<(?:task-notification|teammate-message|local-command|bash-|command-)[^>]*>)/;
const MACHINE_REPLY = /^(?:API Error: |No response requested\.$|\(no content\)$)/;
const NOT_RUN =
  /^(?:<tool_use_error>|The user doesn't want|\[Request interrupted|Permission to use|Claude requested permissions|This (?:Bash )?command (?:contains|requires))/;

const objectOf = (value: unknown): Json => (typeof value === 'object' && value !== null ? (value as Json) : {});
const stringOf = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);
const blocksOf = (content: unknown): Json[] =>
  Array.isArray(content) ? content.map(objectOf) : [{ type: 'text', text: content }];
const textOf = (content: unknown): string =>
  blocksOf(content)
    .flatMap((block) => (block.type === 'text' && stringOf(block.text)) || [])
    .join('\n\n');

/** The words that a person typed, or '' for a prompt that the client made. */
export function typedText(prompt: string): string {
  const text = withoutMachineText(prompt).trim();
  return MACHINE_PROMPT.test(text) ? '' : text;
}

/** Reads one parsed line of a Claude Code transcript, of any version since 1.0. */
export function readRecord(value: unknown, open: OpenCommands): Entry {
  const record = objectOf(value);
  return {
    // A subagent's prompt is Claude's, and its report is tool output to the session.
    happenings: record.isSidechain ? [] : happeningsOf(record, open),
    session: stringOf(record.sessionId),
    folder: stringOf(record.cwd),
    at: Date.parse(stringOf(record.timestamp) ?? ''),
    headless: stringOf(record.entrypoint)?.startsWith('sdk') ?? false,
  };
}

function happeningsOf(record: Json, open: OpenCommands): Happening[] {
  const id = stringOf(record.uuid);
  if (!id) return [];
  const said = (role: 'user' | 'assistant', text: string): Happening[] =>
    text ? [{ kind: 'said', id, role, text }] : [];
  const byPerson = ({ origin, isMeta }: Json): boolean => !isMeta && (objectOf(origin).kind ?? 'human') === 'human';
  const { content, model } = objectOf(record.message);

  // Other kinds of record have a `message` too, which repeats prompts and injected text: go by `type` alone.
  switch (record.type) {
    case 'user': {
      const failures = failuresIn(blocksOf(content), open, id);
      if (record.toolDenialKind) return [];
      if (failures.length || !byPerson(record) || record.isCompactSummary) return failures;
      return said('user', typedText(textOf(content)));
    }
    case 'assistant': {
      const text = textOf(content).trim();
      if (record.isApiErrorMessage || model === '<synthetic>' || MACHINE_REPLY.test(text)) return [];
      return [...said('assistant', withoutMachineText(text)), ...callsIn(blocksOf(content), open)];
    }
    case 'attachment': {
      const attachment = objectOf(record.attachment);
      if (attachment.type === 'hook_additional_context')
        return [{ kind: 'recalled', ids: idsIn(String(attachment.content)) }];
      const typedMidTurn = attachment.type === 'queued_command' && (attachment.commandMode ?? 'prompt') === 'prompt';
      return typedMidTurn && byPerson(attachment) ? said('user', typedText(textOf(attachment.prompt))) : [];
    }
    default:
      return [];
  }
}

function callsIn(blocks: Json[], open: OpenCommands): Happening[] {
  return blocks.flatMap(({ type, id, name, input }): Happening[] => {
    if (type !== 'tool_use') return [];
    const { command, file_path, notebook_path } = objectOf(input);
    if (SHELLS.has(String(name)) && typeof command === 'string') open.set(String(id), command);
    const file = EDITORS.has(String(name)) && stringOf(file_path ?? notebook_path);
    return file ? [{ kind: 'changed', file }] : [];
  });
}

function failuresIn(blocks: Json[], open: OpenCommands, id: string): Happening[] {
  const failures = blocks.flatMap(({ type, tool_use_id, is_error, content }): Happening[] => {
    const command = type === 'tool_result' ? open.get(String(tool_use_id)) : undefined;
    if (command === undefined) return [];
    open.delete(String(tool_use_id));
    const output = is_error ? textOf(content) : '';
    return output && !NOT_RUN.test(output) ? [{ kind: 'failed', id, command, output }] : [];
  });
  return failures.slice(0, 1);
}
