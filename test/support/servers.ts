import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** An HTTP server on loopback for one test. `answer` gets each request's parsed body, and the response to fill. */
export async function server(answer) {
  const http = createServer(async (request, response) => {
    const body = await text(request);
    await answer(body && JSON.parse(body), response, request);
  });
  await new Promise((done) => http.listen(0, '127.0.0.1', done));
  onTestFinished(() => {
    http.closeAllConnections();
    http.close();
  });
  return `http://127.0.0.1:${http.address().port}`;
}

export function json(response, value, status = 200) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

export const toolUse = (name, input) => ({ type: 'tool_use', name, input });

/**
 * A scripted Anthropic Messages API. Each reply is text, a `toolUse`, `{ status }` for an error, or a function of the
 * request that gives one. When they run out it says "OK".
 */
export async function anthropicApi(replies = []) {
  const requests = [];
  const url = await server((body, response, request) => {
    if (!request.url.startsWith('/v1/messages') || request.url.includes('count_tokens')) return json(response, {}, 404);
    const next = replies[requests.push(body) - 1] ?? 'OK';
    const reply = typeof next === 'function' ? next(body) : next;
    if (reply.status)
      return json(response, { type: 'error', error: { type: 'api_error', message: 'scripted' } }, reply.status);
    const isText = typeof reply === 'string';
    const unique = `${Date.now()}${requests.length}`;
    const block = isText ? { type: 'text', text: reply } : { ...reply, id: `toolu_${unique}` };
    const stop_reason = isText ? 'end_turn' : 'tool_use';
    const usage = { input_tokens: 20, output_tokens: 10 };
    const message = { type: 'message', id: `msg_${unique}`, role: 'assistant', model: body.model, usage };
    if (!body.stream) return json(response, { ...message, content: [block], stop_reason });
    const delta = isText
      ? { type: 'text_delta', text: reply }
      : { type: 'input_json_delta', partial_json: JSON.stringify(reply.input) };
    const events = [
      { type: 'message_start', message: { ...message, content: [] } },
      {
        type: 'content_block_start',
        index: 0,
        content_block: { ...block, ...(isText ? { text: '' } : { input: {} }) },
      },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  return { url, requests };
}

/** A scripted OpenAI-compatible chat API. Each reply is text, an object to send as JSON text, or a status code. */
export async function chatApi(replies = []) {
  const requests = [];
  const url = await server(async (body, response) => {
    const next = replies[requests.push(body) - 1] ?? { memories: [] };
    const reply = typeof next === 'function' ? await next(body) : next;
    if (typeof reply === 'number') return json(response, { error: { message: 'scripted' } }, reply);
    const content = typeof reply === 'string' ? reply : JSON.stringify(reply);
    json(response, { choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }] });
  });
  return { url: `${url}/v1`, requests };
}
