import { EnvHttpProxyAgent, fetch as undiciFetch } from 'undici';

const CONNECT_TIMEOUT_MS = 8000;

/** A `fetch` that honours the proxy variables, and gives up on a server that stays silent for `silenceMs`. */
export function patientFetch(silenceMs: number): typeof fetch {
  const dispatcher = new EnvHttpProxyAgent({
    connectTimeout: CONNECT_TIMEOUT_MS,
    headersTimeout: silenceMs,
    bodyTimeout: silenceMs,
  });
  return ((url: string, init?: object) => undiciFetch(url, { ...init, dispatcher })) as unknown as typeof fetch;
}

/** "fetch failed" names nothing; the reason is in its cause. */
export function networkReason(error: unknown): string {
  const { cause, message } = error as Error;
  return cause instanceof Error ? networkReason(cause) : message || ((error as NodeJS.ErrnoException).code ?? 'failed');
}
