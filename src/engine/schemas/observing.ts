import { z } from 'zod';
import { id, moment, name, text } from './fields.ts';

const MOST_TURNS = 1000;
const LONGEST_PATH = 300;

const block = z.object({ type: z.string(), text: text.optional() });
const turn = z.object({
  role: z.enum(['user', 'assistant', 'system']),
  content: z.union([text, z.array(block)], { error: 'must be text, or a list of content blocks' }),
  at: moment('start').optional(),
});
const path = z.string().max(LONGEST_PATH);

export const OBSERVING_SCHEMAS = {
  observe: z.object({
    turns: z.array(turn).max(MOST_TURNS, `observe ${MOST_TURNS} turns at a time at most`),
    session: z.string().min(1).max(200).optional(),
  }),
  accompany: z.object({
    prompt: text,
    recent: z.array(text).max(2),
    /** The ids of what the conversation holds already. */
    held: z.array(id),
    withBrief: z.boolean(),
  }),
  surviving: z.object({ ids: z.array(name) }),
  /** The commands of the API's memory tool, as the model writes them. */
  notes: z.discriminatedUnion('command', [
    z.object({ command: z.literal('view'), path, view_range: z.tuple([z.int(), z.int()]).nullish() }),
    z.object({ command: z.literal('create'), path, file_text: text }),
    z.object({ command: z.literal('str_replace'), path, old_str: text.min(1), new_str: text.default('') }),
    z.object({ command: z.literal('insert'), path, insert_line: z.int().min(0), insert_text: text }),
    z.object({ command: z.literal('delete'), path }),
    z.object({ command: z.literal('rename'), old_path: path, new_path: path }),
  ]),
} as const;
