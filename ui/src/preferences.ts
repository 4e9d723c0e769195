import { useSyncExternalStore } from 'react';
import { EN, type Words } from './words/en.ts';
import { ZH } from './words/zh.ts';

export interface Preferences {
  language: 'en' | 'zh';
  scheme: 'light' | 'dark';
}

// Cookies, since the port changes from one run to the next and other storage is kept by port.
const stored = (name: string): string | undefined => new RegExp(`\\bstet-${name}=(\\w+)`).exec(document.cookie)?.[1];
const systemScheme = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
const listeners = new Set<() => void>();

let current: Preferences = {
  language: (stored('language') ?? navigator.language).startsWith('zh') ? 'zh' : 'en',
  scheme: (stored('scheme') ?? systemScheme) === 'dark' ? 'dark' : 'light',
};

export function prefer<Name extends keyof Preferences>(name: Name, value: Preferences[Name]): void {
  current = { ...current, [name]: value };
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is too new, and wants HTTPS in some browsers
  document.cookie = `stet-${name}=${value}; max-age=31536000; samesite=strict`;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const usePreferences = (): Preferences => useSyncExternalStore(subscribe, () => current);
export const currentWords = (): Words => (current.language === 'zh' ? ZH : EN);

export function useWords(): Words {
  usePreferences();
  return currentWords();
}

export const dateOf = (iso: string): string =>
  new Date(iso).toLocaleDateString(currentWords().locale, { dateStyle: 'medium' });
export const timeOf = (iso: string): string =>
  new Date(iso).toLocaleString(currentWords().locale, { dateStyle: 'medium', timeStyle: 'short' });
