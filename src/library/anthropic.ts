// Memory for a client of the Anthropic SDK, as its middleware. That sees each request once it is JSON, so the caller's
// arguments stay as they were, and `create`, `stream`, `parse` and the tool runner all pass through it.
import { randomUUID } from 'node:crypto';
import type { Middleware } from '@anthropic-ai/sdk/core/middleware';
import type { RawMessageStreamEvent, Message as Reply } from '@anthropic-ai/sdk/resources/messages';
import { withoutPrivate } from '../capture/redact/redact.ts';
import { spokenIn } from '../engine/spoken.ts';
import { ends } from '../language/size.ts';
import { LIMITS } from '../limits.ts';
import { StetError } from '../system/errors.ts';
import { type Conversation, type Conversations, keysOf, type Message, withAdditions } from './conversations.ts';
import type { Line } from './line.ts';
import type { AnthropicClient } from './types.ts';

interface Setting {
  line: Line;
  conversations: Conversations;
  session: string | undefined;
}

interface Body {
  messages: Message[];
  stream?: boolean;
  /** In a thread, the API keeps the earlier messages and only the new ones are sent. */
  thread?: { previous_message_id?: string } | null;
}

interface Prepared {
  body: Body;
  conversation: Conversation;
  /** What the person has said since the last reply. */
  said: string[];
}

interface Answer {
  id: string;
  text: string;
}

const ours = new WeakSet<object>();

/** A private span is taken out before the cut, which might else remove its opening tag. */
const textOf = ({ content }: Message): string => ends(withoutPrivate(spokenIn(content)), LIMITS.requestBytes);
const isPrompt = (message: Message): boolean => message.role === 'user' && spokenIn(message.content).trim() !== '';

/** Keeps to the cache's bytes unless something in them has been forgotten, which matters more. */
async function withoutForgotten(line: Line, known: Conversation): Promise<Conversation> {
  const surviving = new Set(await line.call('surviving', { ids: known.additions.flatMap(({ ids }) => ids) }));
  return { ...known, additions: known.additions.filter(({ ids }) => ids.every((id) => surviving.has(id))) };
}

async function prepare({ line, conversations, session }: Setting, body: Body): Promise<Prepared> {
  const { messages, thread } = body;
  const keys = keysOf([line.scope, session, thread?.previous_message_id], messages);
  const at = messages.findLastIndex(isPrompt);
  // After tool results the prompt is an old one, which has had its turn.
  const isNew = at >= 0 && at === messages.findLastIndex(({ role }) => role === 'user');
  const known = conversations.find(isNew ? keys.slice(0, at + 1) : keys);
  const conversation = known
    ? await withoutForgotten(line, known)
    : { session: session ?? randomUUID(), additions: [], inThread: [] };
  const sinceReply = messages.slice(0, at + 1).findLastIndex(({ role }) => role === 'assistant') + 1;
  const said = messages
    .slice(sinceReply, at + 1)
    .filter(isPrompt)
    .map(textOf);

  if (isNew || (at >= 0 && !known)) {
    const { additions, inThread } = conversation;
    const earlier = messages.slice(0, sinceReply);
    const recent = [earlier.findLast(isPrompt), earlier.at(-1)].filter((message) => message !== undefined);
    const input = {
      prompt: said.at(-1)!,
      recent: recent.map(textOf),
      held: [...inThread, ...additions.flatMap(({ ids }) => ids)],
      withBrief: !known || additions.length < known.additions.length,
    };
    const found = await line.call('accompany', input, conversation.session);
    if (found.text) additions.push({ ...found, at });
    conversations.keep(keys[at + 1]!, conversation);
  }
  return {
    body: { ...body, messages: withAdditions(messages, conversation.additions) },
    conversation,
    said: isNew ? said : [],
  };
}

/** Undefined for a reply that was cut off. */
async function answerIn(events: AsyncIterable<RawMessageStreamEvent>): Promise<Answer | undefined> {
  let id = '';
  let isWhole = false;
  const texts: string[] = [];
  try {
    for await (const event of events) {
      if (event.type === 'message_start') id = event.message.id;
      else if (event.type === 'content_block_delta' && event.delta.type === 'text_delta')
        texts[event.index] = (texts[event.index] ?? '') + event.delta.text;
      else if (event.type === 'message_stop') isWhole = true;
    }
  } catch {
    // Whoever reads the other copy of the stream hears why it broke.
  }
  return isWhole ? { id, text: texts.filter(Boolean).join('\n\n') } : undefined;
}

function capture(
  setting: Setting,
  { body, conversation, said }: Prepared,
  answering: Promise<Answer | undefined>,
): Promise<unknown> {
  const { line, conversations } = setting;
  const { session, additions, inThread } = conversation;
  const observed = answering.then((answer) => {
    if (answer && body.thread) {
      const held = [...inThread, ...additions.flatMap(({ ids }) => ids)];
      const [key] = keysOf([line.scope, setting.session, answer.id], []);
      conversations.keep(key!, { session, additions: [], inThread: held });
    }
    const prompts = said.map((content) => ({ role: 'user' as const, content }));
    return { session, turns: [...prompts, { role: 'assistant' as const, content: answer?.text ?? '' }] };
  });
  return line.observeLater(observed);
}

/** A fault in the memory is reported, and never fails the application's request. */
function middlewareFor(setting: Setting): Middleware {
  const reporting = (where: string) => (error: unknown) => void setting.line.owners.report(where, error);
  return async (request, next, context) => {
    const isMessage = request.method === 'POST' && new URL(request.url).pathname.endsWith('/v1/messages');
    if (!isMessage || typeof request.body !== 'string') return next(request);
    const prepared = await prepare(setting, JSON.parse(request.body)).catch(reporting('recall'));
    if (!prepared) return next(request);
    const response = await next({ ...request, body: JSON.stringify(prepared.body) });
    if (!response.ok) return response;

    if (!prepared.body.stream) {
      const answering = context.parse<Reply>(response).then(
        ({ id, content }) => ({ id, text: spokenIn(content ?? []) }),
        () => undefined,
      );
      await capture(setting, prepared, answering).catch(reporting('capture'));
      return response;
    }
    const events = await context.parse<AsyncIterable<RawMessageStreamEvent>>(response);
    const captured = capture(setting, prepared, answerIn(events)).catch(reporting('capture'));
    // Events pass as they come. Only the end waits, until the exchange is stored.
    return new Response(
      response.body!.pipeThrough(new TransformStream({ flush: async () => void (await captured) })),
      response,
    );
  };
}

export function wrap<Client extends AnthropicClient>(client: Client, setting: Setting): Client {
  if (!Array.isArray(client?.middleware))
    throw new StetError(
      'invalid',
      '`wrap` takes a client of @anthropic-ai/sdk that supports middleware. Upgrade the SDK.',
    );
  const middleware = middlewareFor(setting);
  ours.add(middleware);
  // A client that was wrapped for one owner and is wrapped again must not serve both.
  const others = client.middleware.filter((other) => !ours.has(other));
  return client.withOptions({ middleware: [...others, middleware] } as never) as Client;
}
