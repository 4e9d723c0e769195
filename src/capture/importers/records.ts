import { statSync } from 'node:fs';
import { z } from 'zod';
import { CONFIDENCE } from '../../records.ts';
import { StetError } from '../../system/errors.ts';
import { confidence, date, flag, key, plainFields, tags, type } from './fields.ts';
import type { Importer } from './importer.ts';
import type { Note } from './intake.ts';
import { checked, firstRecords, isJson, isObject, type Json, type JsonRecord, recordsAt } from './json.ts';
import { IMPORT_LIMITS } from './limits.ts';

const LISTS = ['memories', 'records', 'results', 'items', 'notes', 'data'];
/** Such a file is one record, which may be longer than its head. */
const WRAPPED = new RegExp(`^\\s*\\{[^[]*"(?:${LISTS.join('|')})"\\s*:\\s*\\[[\\s\\S]*"content"\\s*:`, 'i');
const notAMessage = z.never('this is a message of a conversation, not a memory').optional();

const Fields = z.object({
  content: z.string('give the text of the memory'),
  type: type.optional(),
  project: z.string().trim().pipe(key).optional(),
  tags: tags.optional(),
  confidence: confidence.default(CONFIDENCE.high),
  pinned: flag.optional(),
  status: z.string().trim().toLowerCase().pipe(z.literal('active', 'only an active memory is taken')).optional(),
  createdat: date.optional(),
  created: date.optional(),
  date: date.optional(),
  timestamp: date.optional(),
  statedat: date.optional(),
  updatedat: date.optional(),
  updated: date.optional(),
  role: notAMessage,
  sender: notAMessage,
});
const MemoryRecord = z.preprocess((value) => plainFields(value as Json), Fields);

/** The records in an object such as `{"memories": […]}`, or else the record itself. */
function unwrapped(record: JsonRecord): JsonRecord[] {
  const fields = plainFields(record.value ?? {});
  const list = 'content' in fields ? undefined : LISTS.map((name) => fields[name]).find(Array.isArray);
  if (!list) return [record];
  return list.map((value, index) => {
    const place = `record ${index + 1}`;
    return isObject(value) ? { place, value } : { place, fault: 'not a JSON object' };
  });
}

export const jsonRecords: Importer = {
  name: 'JSON records with "content"',
  mostBytes: IMPORT_LIMITS.recordsBytes,
  loose: true,
  recognises: (head) =>
    firstRecords(head).some((record) => typeof plainFields(record).content === 'string') ||
    (isJson(head) && WRAPPED.test(head.text.slice(0, 8192))),
  async run(path, intake) {
    const saved = Math.floor(statSync(path).mtimeMs);
    const projects = new Map<string | undefined, string>();
    const notes: Note[] = [];
    for (const record of recordsAt(path).flatMap(unwrapped)) {
      const fields = checked(MemoryRecord, record, intake.reject);
      if (!fields) continue;
      const { content, type, tags, confidence, pinned, project: name } = fields;
      try {
        if (!projects.has(name)) projects.set(name, await (name ? intake.named(name) : intake.here()));
      } catch (error) {
        // A name that two projects share costs its own records alone.
        if (!(error instanceof StetError)) throw error;
        intake.reject(record.place, error.message);
        continue;
      }
      const createdAt = fields.createdat ?? fields.created ?? fields.date ?? fields.timestamp;
      const at = fields.statedat ?? fields.updatedat ?? fields.updated ?? createdAt ?? saved;
      const project = projects.get(name)!;
      notes.push({
        place: record.place,
        project,
        content,
        type,
        tags,
        confidence,
        pinned,
        createdAt,
        at,
        byPerson: true,
      });
    }
    await intake.notes(notes);
  },
};
