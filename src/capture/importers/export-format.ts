// The lines of `stet export`. Each schema reads a line as it is written, with ISO 8601 times.
import { z } from 'zod';
import { LIMITS } from '../../limits.ts';
import { MEMORY_TYPES, STATUSES } from '../../records.ts';

export const EXPORT_VERSION = 1;
/** In the order in which they are written. What was forgotten comes last, so that it bars nothing in its own file. */
export const EXPORT_KINDS = ['project', 'session', 'turn', 'memory', 'state', 'forgotten'] as const;
/** The start of the names of the state that belongs to the data, and not to this machine. */
export const EXPORTED_STATE = ['imported ', 'merged '] as const;
export const MARKDOWN_MARK = '<!-- stet export -->';

export const MEMORY_TIMES = ['created_at', 'updated_at', 'stated_at', 'last_accessed'] as const;

const id = z.string().min(1).max(4096);
const count = z
  .int()
  .min(0)
  .max(2 ** 31 - 2);
const text = z.string().max(4 * LIMITS.turnCharacters);
const time = z.iso.datetime({ offset: true }).transform(Date.parse);

const MemoryFields = z.object({
  project: id,
  content: text.min(1),
  type: z.enum(MEMORY_TYPES),
  tags: z.array(text),
  confidence: z.number().min(0).max(1),
  status: z.enum(STATUSES),
  superseded_by: id.nullable(),
  pinned: z.boolean(),
  provisional: z.boolean(),
  origin: z.enum(['manual', 'claude', 'local', 'reader', 'import']),
  situation: text,
  cues: z.array(text),
  package: text.nullable(),
  anchors: z.array(z.object({ kind: z.enum(['file', 'script', 'dependency']), name: text, path: text })).nullable(),
  outdated: text.nullable(),
  source_session: id.nullable(),
  source_turn: id.nullable(),
  created_at: time,
  updated_at: time,
  stated_at: time,
  last_accessed: time.nullable(),
});

const line = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({ kind: z.literal(kind), ...shape });

export const ExportLine = z.discriminatedUnion('kind', [
  line('stet-export', { version: z.int() }),
  line('project', {
    id,
    name: id,
    excluded: z.boolean(),
    folders: z.array(z.object({ path: id, identity: id, linked: z.boolean() })),
    active_days: z.array(z.iso.date().transform(Date.parse)),
  }),
  line('session', {
    id,
    project: id,
    client: id,
    mode: z.enum(['on', 'headless', 'excluded']),
    folder: id.nullable(),
    started_at: time,
    last_at: time,
    files: z.array(text),
    turn_count: count,
    judged: count,
    read: count,
    readable: count,
    read_in_part: z.boolean(),
  }),
  line('turn', {
    id,
    project: id,
    session: id,
    seq: count,
    exchange: count,
    role: z.enum(['user', 'assistant', 'error']),
    content: text,
    spans: z.array(z.tuple([count, count, z.enum(['pasted', 'code', 'log'])])),
    at: time,
    quotable: z.boolean(),
  }),
  line('memory', {
    id,
    ...MemoryFields.shape,
    related_ids: z.array(id),
    exchanges: z.array(z.object({ turn: id, session: id, exchange: count, at: time, echo: z.boolean() })),
    conflicts: z.array(z.object({ memory: id, other: id, at: time })),
    history: z.array(
      z.object({
        kind: z.string().regex(/^[a-z]{1,20}$/),
        before: MemoryFields.partial(),
        session: id.nullable(),
        at: time,
        announced: z.boolean(),
      }),
    ),
  }),
  line('state', { name: id.refine((name) => EXPORTED_STATE.some((start) => name.startsWith(start))), value: id }),
  line('forgotten', { mark: id, at: time }),
  line('end', {}),
]);

export type ExportKind = (typeof EXPORT_KINDS)[number];
/** A line as it is written. */
export type Written<Kind = ExportKind> = Extract<z.input<typeof ExportLine>, { kind: Kind }>;
/** A line as it has been read. */
export type Read<Kind = ExportKind> = Extract<z.output<typeof ExportLine>, { kind: Kind }>;
