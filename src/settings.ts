import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { MEMORY_TYPES } from './records.ts';
import { messageOf, StetError } from './system/errors.ts';

const url = z.url({ protocol: /^https?$/ });
const share = z.number().min(0).max(1);
const byType = <T extends z.ZodType>(value: T) => z.partialRecord(z.enum(MEMORY_TYPES), value).default({});

export const ReaderChoice = z.union([z.enum(['off', 'claude', 'anthropic']), url], {
  error: 'the reader must be off, claude, anthropic, or the base URL of an OpenAI-compatible API',
});

/** config.json. API keys are not settings: they come from the environment, so that no file holds one. */
export const Settings = z.strictObject({
  embedder: z
    .strictObject({
      url: url.optional(),
      model: z.string().min(1).optional(),
      dimensions: z.int().min(1).max(8000).optional(),
    })
    .prefault({}),
  reader: z
    .strictObject({
      llm: ReaderChoice.default('off'),
      model: z.string().min(1).optional(),
      dailyTokens: z.int().min(0).default(200_000),
    })
    .prefault({}),
  search: z.strictObject({ reranker: z.boolean().default(false) }).prefault({}),
  /** How sure Stet must be, by type, before it retires a memory or takes two for one. */
  thresholds: z.strictObject({ supersede: byType(share), reinforce: byType(share) }).prefault({}),
  /** In days on which the project was worked on. */
  halfLife: byType(z.number().positive()),
  idleMinutes: z.number().positive().default(15),
});
export type Settings = z.infer<typeof Settings>;

export const settingsPath = (home: string): string => join(home, 'config.json');

export function explainIssues({ issues }: z.ZodError): string {
  return issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('; ');
}

/** The file as it is written, without defaults. */
export function storedSettings(home: string): Record<string, unknown> {
  const path = settingsPath(home);
  try {
    return JSON.parse((existsSync(path) && new TextDecoder().decode(readFileSync(path)).trim()) || '{}');
  } catch (error) {
    throw new StetError('invalid', `${path} is not JSON (${messageOf(error)}). Mend it or delete it.`);
  }
}

export function checkedSettings(value: unknown, where: string): Settings {
  const { data, error } = Settings.safeParse(value);
  if (error) throw new StetError('invalid', `${where}: ${explainIssues(error)}.`);
  return data;
}

export const readSettings = (home: string): Settings => checkedSettings(storedSettings(home), settingsPath(home));

/** The stored settings with some changed, checked but not written. A value of undefined goes back to the default. */
export function changedSettings(home: string, changes: Record<string, unknown>): Record<string, unknown> {
  const stored = storedSettings(home);
  for (const [name, value] of Object.entries(changes)) {
    const path = name.split('.');
    const parent = path.slice(0, -1).reduce((within, key) => {
      if (!Object.hasOwn(within, key)) Object.defineProperty(within, key, { value: {}, enumerable: true });
      return within[key] as Record<string, unknown>;
    }, stored);
    parent[path.at(-1)!] = value;
  }
  const settings = JSON.parse(JSON.stringify(stored));
  checkedSettings(settings, 'That setting is not valid');
  return settings;
}
