import { keepPreviousData, QueryClient, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { Output } from '../../src/engine/engine.ts';
import type { Input } from '../../src/engine/schemas.ts';
import type { ViewerOperation } from '../../src/http/viewer-operations.ts';

export type { Input, Output };

export const queries = new QueryClient({
  // The server is on this machine, so it is there with or without a network.
  defaultOptions: { queries: { retry: false, networkMode: 'always' } },
});

/** The server has stopped, or has been started again with another token. */
export class Disconnected extends Error {}

/** Moves the token out of the address, so that no bookmark or screenshot holds it. True if one was there. */
export function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return false;
  localStorage.setItem('token', token);
  history.replaceState(null, '', '#/memories');
  return true;
}

export async function call<Name extends ViewerOperation>(
  name: Name,
  input: Input<Name>,
  project?: string,
): Promise<Output<Name>> {
  const response = await fetch(`/api/${name}?${new URLSearchParams(project ? { project } : {})}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${localStorage.getItem('token')}`, 'content-type': 'application/json' },
    body: JSON.stringify(input),
  }).catch(() => undefined);
  if (!response || response.status === 401) throw new Disconnected();
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return body;
}

/** What an operation returns. With `smooth`, the last answer stays up while the next is on its way. */
export function useAnswer<Name extends ViewerOperation>(
  name: Name,
  input: Input<Name>,
  { project, enabled = true, smooth = false }: { project?: string; enabled?: boolean; smooth?: boolean } = {},
): UseQueryResult<Output<Name>> {
  return useQuery<Output<Name>>({
    queryKey: [name, project, input],
    queryFn: () => call(name, input, project),
    placeholderData: smooth ? (keepPreviousData as never) : undefined,
    enabled,
  });
}
