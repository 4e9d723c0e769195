import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { type Context, Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import type { Caller } from '../engine/caller.ts';
import type { Operations } from '../engine/engine.ts';
import { type ErrorCode, messageOf, StetError } from '../system/errors.ts';
import { parsedOrNull } from '../system/json.ts';
import { packageRoot } from '../system/paths.ts';
import { VIEWER_OPERATIONS } from './viewer-operations.ts';

const BODY_KB = 256;
const PAGES = join(packageRoot, 'dist', 'ui');
const STATUS = {
  invalid: 400,
  'not-found': 404,
  'too-large': 413,
  unavailable: 503,
  damaged: 500,
} as const satisfies Record<ErrorCode, number>;

const POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: ["'self'"],
  // The component library writes its theme into style elements.
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'", 'data:'],
  connectSrc: ["'self'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

const failure = (code: string, message: string) => ({ error: { code, message } });
const NO_TOKEN = { message: failure('unauthorized', 'This needs the token. Open the address that `stet ui` printed.') };

const secret = (): string => randomBytes(24).toString('base64url');

interface Entry {
  port: number;
  token: string;
  ticket: string;
}

function viewerApp(operations: Operations, caller: Caller, { port, token, ticket }: Entry): Hono {
  const tickets = new Set([ticket]);
  // A browser leaves the default port out, and so does URL.
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${port}`).host);
  const callerOf = ({ req }: Context): Caller => {
    const project = req.query('project');
    return project ? { ...caller, folder: undefined, project } : caller;
  };

  return new Hono()
    .use(secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false, xFrameOptions: 'DENY' }))
    .use(async (c, next) => {
      // Another site can point its own name at this address, but its requests then carry that name.
      const [host = '', origin] = [c.req.header('host'), c.req.header('origin')];
      if (!hosts.includes(host) || (origin !== undefined && origin !== `http://${host}`))
        return c.json(failure('forbidden', `The viewer answers only its own pages, at http://${hosts[0]}.`), 403);
      c.header('Cache-Control', 'no-store');
      return next();
    })
    .use(
      '/api/*',
      bearerAuth({ token, noAuthenticationHeader: NO_TOKEN, invalidToken: NO_TOKEN }),
      bodyLimit({
        maxSize: BODY_KB * 1024,
        onError: (c) => c.json(failure('too-large', `A request may have ${BODY_KB} KB at most.`), 413),
      }),
    )
    .get('/enter/:ticket', (c) => c.redirect(tickets.delete(c.req.param('ticket')) ? `/#token=${token}` : '/'))
    .get('/api/memories', async (c) => {
      const { project, limit, offset, pinned, ...rest } = c.req.query();
      const parsed = (text: string | undefined): unknown =>
        text === undefined ? undefined : (parsedOrNull(text) ?? text);
      const input = { ...rest, all: !project, limit: parsed(limit), offset: parsed(offset), pinned: parsed(pinned) };
      return c.json(await operations.call('browse', callerOf(c), input as never));
    })
    .post('/api/:operation', async (c) => {
      const name = VIEWER_OPERATIONS.find((known) => known === c.req.param('operation'));
      if (!name) return c.notFound();
      const input = parsedOrNull(await c.req.text());
      if (!input) throw new StetError('invalid', 'The body must be a JSON object.');
      return c.json((await operations.call(name, callerOf(c), input as never)) as object);
    })
    .get('*', serveStatic({ root: PAGES }))
    .notFound((c) => c.json(failure('not-found', `The viewer has no ${c.req.method} ${c.req.path}.`), 404))
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.getResponse();
      const code = error instanceof StetError ? error.code : 'damaged';
      return c.json(failure(code, messageOf(error)), STATUS[code]);
    });
}

export interface Viewer {
  /** The token is in the fragment, which a browser sends to no server. */
  url: string;
  /** Leads to `url` once. It is for a browser's command line, which the machine's other users can read. */
  onceUrl: string;
  close(): void;
}

/** Serves the viewer on loopback. Port 0 is any free one. */
export async function serveViewer(operations: Operations, caller: Caller, wanted: number): Promise<Viewer> {
  if (!existsSync(join(PAGES, 'index.html')))
    throw new StetError('unavailable', `The viewer is not built. Run \`npm run build\` in ${packageRoot}.`);
  if (!Number.isInteger(wanted) || wanted < 0 || wanted > 65_535)
    throw new StetError('invalid', 'The port must be a whole number up to 65535.');
  const server = createServer().listen(wanted, '127.0.0.1');
  await once(server, 'listening').catch((error) => {
    throw new StetError('unavailable', `Could not listen on port ${wanted} (${messageOf(error)}). Try another.`);
  });
  const { port } = server.address() as AddressInfo;
  const [token, ticket] = [secret(), secret()];
  server.on('request', getRequestListener(viewerApp(operations, caller, { port, token, ticket }).fetch));
  return {
    url: `http://127.0.0.1:${port}/#token=${token}`,
    onceUrl: `http://127.0.0.1:${port}/enter/${ticket}`,
    close: () => server.close().closeAllConnections(),
  };
}
