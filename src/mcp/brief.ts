// The brief as resources and as a prompt, which the person attaches where the model would have to think of asking.
import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError, type Server } from '@modelcontextprotocol/server';
import { type Caller, unlessOff } from '../engine/caller.ts';
import type { Operations } from '../engine/engine.ts';
import { messageOf, StetError } from '../system/errors.ts';
import { briefText, inProject, projectNames } from './hookless.ts';

const URI = 'stet://brief';
const mimeType = 'text/plain';
/** The protocol's limit. */
const COMPLETIONS = 100;

function projectIn(uri: string): string | undefined {
  const [whole, encoded] = new RegExp(`^${URI}(?:/(.+))?$`).exec(uri) ?? [];
  if (!whole) throw new ResourceNotFoundError(uri);
  return encoded && decodeURIComponent(encoded);
}

export function serveBrief(server: Server, operations: Operations, caller: () => Caller): void {
  const names = async (): Promise<string[]> => (caller().mode === 'off' ? [] : projectNames(operations, caller()));

  async function read(project: () => string | undefined): Promise<string> {
    try {
      return await briefText(operations, await inProject(operations, unlessOff(caller()), { project: project() }));
    } catch (error) {
      const isAskers = error instanceof URIError || (error instanceof StetError && error.code !== 'unavailable');
      throw isAskers ? new ProtocolError(ProtocolErrorCode.InvalidParams, messageOf(error)) : error;
    }
  }

  server.setRequestHandler('resources/list', async () => ({
    resources: [
      { uri: URI, name: 'Brief', description: 'Standing notes for the work at hand', mimeType },
      ...(await names()).map((name) => ({
        uri: `${URI}/${encodeURIComponent(name)}`,
        name: `Brief: ${name}`,
        description: `Standing notes for ${name}, and where work stopped`,
        mimeType,
      })),
    ],
  }));
  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: [{ uriTemplate: `${URI}/{project}`, name: 'Brief of a project', mimeType }],
  }));
  server.setRequestHandler('resources/read', async ({ params: { uri } }) => ({
    contents: [{ uri, mimeType, text: await read(() => projectIn(uri)) }],
  }));

  server.setRequestHandler('prompts/list', () => ({
    prompts: [
      {
        name: 'brief',
        description: "Start from a project's standing notes",
        arguments: [{ name: 'project', description: 'Its name in Stet' }],
      },
    ],
  }));
  server.setRequestHandler('prompts/get', async ({ params }) => {
    if (params.name !== 'brief')
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no prompt "${params.name}".`);
    const project = params.arguments?.project?.trim() || undefined;
    const notes = await read(() => project);
    const text = project ? `This conversation is about my Stet project ${JSON.stringify(project)}.\n${notes}` : notes;
    return { messages: [{ role: 'user', content: { type: 'text', text } }] };
  });

  server.setRequestHandler('completion/complete', async ({ params: { argument } }) => {
    const typed = argument.value.toLowerCase();
    const all = argument.name === 'project' ? (await names()).filter((name) => name.toLowerCase().includes(typed)) : [];
    return { completion: { values: all.slice(0, COMPLETIONS), total: all.length, hasMore: all.length > COMPLETIONS } };
  });
}
