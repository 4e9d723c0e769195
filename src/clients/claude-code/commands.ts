// The prompt hook carries the slash commands out. Their files put them in the menu, and speak only if it has not.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Order } from '../../engine/schemas/sessions.ts';
import type { ManagedFile } from '../../install/plan.ts';
import { configFolder } from './folders.ts';

interface Command {
  description: string;
  hint?: string;
  /** What the person must know if Stet did not answer. */
  unanswered: string;
}

export const COMMANDS: Record<Order, Command> = {
  remember: {
    description: 'Save a memory for this project',
    hint: 'what to remember',
    unanswered: 'it may not have been saved',
  },
  recall: {
    description: 'Search memories and past conversations',
    hint: 'what to look for',
    unanswered: 'nothing was looked up',
  },
  forget: {
    description: 'Erase a memory for good',
    hint: '#id, or words to find it by',
    unanswered: 'it may not have been erased',
  },
  pause: {
    description: 'Store and recall nothing in this session',
    unanswered: 'this session is NOT known to be paused',
  },
  resume: { description: 'End the pause', unanswered: 'this session may still be paused' },
};

const MARK = '# Written by `stet setup`. Delete this line to make the file yours.';
const pathOf = (order: string): string => join(configFolder(), 'commands', 'stet', `${order}.md`);

function isPersons(order: string): boolean {
  return existsSync(pathOf(order)) && !readFileSync(pathOf(order), 'utf8').includes(MARK);
}

export const unanswered = (order: Order): string =>
  `Stet did not answer, so ${COMMANDS[order].unanswered}. Unless STET_MODE is off, try again or run \`stet doctor\`.`;

/** The command that a prompt is, unless the person has one of their own by that name. */
export function orderIn(prompt: string): { order: Order; words: string } | undefined {
  const [head, name] = /^\s*\/stet:([a-z]+)(?:\s+|$)/.exec(prompt) ?? [];
  if (!head || !Object.hasOwn(COMMANDS, name!) || isPersons(name!)) return undefined;
  return { order: name as Order, words: prompt.slice(head.length) };
}

export function commandText(order: Order, comment?: string): string {
  const { description, hint } = COMMANDS[order];
  const otherwise = `tell the user this, and do nothing else: "${unanswered(order)}"`;
  const lines = [
    '---',
    comment,
    `description: ${description}`,
    hint && `argument-hint: "[${hint}]"`,
    'disable-model-invocation: true',
    '---\n',
    order === 'recall'
      ? `The user has searched their notes for the words below. If a stet-memory block comes with this message, say briefly what in it bears on them, with each item's date and #id. If none does, ${otherwise}`
      : `Stet's hook handles this command before you see it. Since it has reached you, ${otherwise}`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}

export const commandFiles = (): ManagedFile[] =>
  (Object.keys(COMMANDS) as Order[])
    .filter((order) => !isPersons(order))
    .map((order) => ({
      path: pathOf(order),
      summary: `the command /stet:${order}`,
      fresh: '',
      add: () => commandText(order, MARK),
      remove: () => '',
    }));
