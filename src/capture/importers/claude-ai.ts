import { z } from 'zod';
import { GLOBAL, UNFILED } from '../../records.ts';
import { StetError } from '../../system/errors.ts';
import { date, key } from './fields.ts';
import type { Importer } from './importer.ts';
import { derivedId, type Intake, type Message } from './intake.ts';
import { checked, isJson, isObject, type JsonRecord, recordsAt, recordsIn } from './json.ts';
import { IMPORT_LIMITS } from './limits.ts';
import { decoded } from './text.ts';
import { isZip, unzipped } from './zip.ts';

const CONVERSATIONS = 'conversations.json';

const Conversation = z.object({ uuid: key, created_at: date.nullish(), chat_messages: z.array(z.unknown()) });
const ChatMessage = z.object({
  uuid: key.nullish(),
  sender: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(['human', 'assistant'])),
  text: z.string().nullish(),
  content: z.array(z.object({ text: z.string().nullish() })).nullish(),
  created_at: date.nullish(),
});

export const claudeAiExport: Importer = {
  name: 'a claude.ai export (zipped or not)',
  mostBytes: IMPORT_LIMITS.streamBytes,
  recognises: (head) => isJson(head) && /"chat_messages"\s*:/.test(head.text),
  run: (path, intake) => takeConversations(recordsAt(path), intake),
};

export const claudeAiZip: Importer = {
  name: claudeAiExport.name,
  mostBytes: IMPORT_LIMITS.zipBytes,
  // Office files are zips too. The wanted entry may lie past the head, behind the export's other files.
  recognises: ({ bytes }) =>
    isZip(bytes) && /(?:conversations|users|projects|memories)\.json/i.test(bytes.toString('latin1')),
  run: async (path, intake) => takeConversations(recordsIn(decoded(await unzipped(path, CONVERSATIONS))), intake),
};

async function takeConversations(records: Iterable<JsonRecord>, intake: Intake): Promise<void> {
  const project = intake.job.assigned ? await intake.here() : UNFILED;
  if (project === GLOBAL) throw new StetError('invalid', 'Conversations cannot be global. Name a project, or none.');
  for (const record of records) {
    const conversation = checked(Conversation, record, intake.reject);
    if (!conversation) continue;
    const messages: Message[] = [];
    for (const [index, value] of conversation.chat_messages.entries()) {
      const place = `${record.place}, message ${index + 1}`;
      const message = checked(ChatMessage, { place, value: isObject(value) ? value : {} }, intake.reject);
      if (!message) continue;
      // Beside blocks, `text` also holds Claude's thinking and placeholders for its tool calls.
      const text = message.content?.length
        ? message.content.flatMap((block) => block.text || []).join('\n\n')
        : (message.text ?? '');
      messages.push({
        id: message.uuid ?? derivedId(conversation.uuid, index),
        role: message.sender === 'human' ? 'user' : 'assistant',
        text,
        at: message.created_at ?? messages.at(-1)?.at ?? conversation.created_at ?? intake.job.now,
      });
    }
    const started_at = messages[0]?.at ?? 0;
    await intake.conversation(
      { id: conversation.uuid, project, client: 'claude.ai', mode: 'on', folder: null, started_at },
      messages,
    );
  }
}
