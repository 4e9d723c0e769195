// Where the person is lives in the address, so that Back and reloading work.
import { useSyncExternalStore } from 'react';

export const PAGES = ['memories', 'review', 'sessions', 'projects', 'overview'] as const;

export interface Route {
  page: (typeof PAGES)[number];
  /** Unset is every project. */
  project?: string;
  session?: string;
  /** The memory that is open over the page. */
  memory?: string;
}

function routeIn(hash: string): Route {
  const [path, query] = hash.slice(2).split('?');
  const { project, session, memory } = Object.fromEntries(new URLSearchParams(query));
  return { page: PAGES.find((page) => page === path) ?? 'memories', project, session, memory };
}

export function hrefTo(changes: Partial<Route>): string {
  const { page, ...rest } = { ...routeIn(location.hash), ...changes };
  return `#/${page}?${new URLSearchParams(Object.entries(rest).filter(([, value]) => value))}`;
}

export function go(changes: Partial<Route>): void {
  location.hash = hrefTo(changes);
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export const useRoute = (): Route => routeIn(useSyncExternalStore(subscribe, () => location.hash));
