import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { MEMORY_TYPES } from '../records.ts';
import { changedSettings, checkedSettings, Settings, settingsPath, storedSettings } from '../settings.ts';
import { StetError } from '../system/errors.ts';
import { parsedOrNull } from '../system/json.ts';
import { privateFolder } from '../system/paths.ts';
import type { Run } from './command.ts';
import { table } from './table.ts';
import { dim, oneLine } from './terminal.ts';

/** Each setting's dotted name, with its schema. */
function leavesOf(schema: z.core.$ZodType, path: string[] = []): [string, z.core.$ZodType][] {
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional)
    return leavesOf(schema.unwrap(), path);
  if (schema instanceof z.ZodObject)
    return Object.entries(schema.shape).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
  if (schema instanceof z.ZodRecord) return MEMORY_TYPES.flatMap((type) => leavesOf(schema.valueType, [...path, type]));
  return [[path.join('.'), schema]];
}

const LEAVES = new Map(leavesOf(Settings));

const valueAt = (settings: object, name: string): unknown =>
  name.split('.').reduce<unknown>((within, key) => (within as Record<string, unknown> | undefined)?.[key], settings);

export function saveSettings(home: string, changes: Record<string, unknown>): void {
  const settings = changedSettings(home, changes);
  if (JSON.stringify(settings) === JSON.stringify(storedSettings(home))) return;
  writeFileAtomic.sync(settingsPath(privateFolder(home)), `${JSON.stringify(settings, null, 2)}\n`, { mode: 0o600 });
}

function change(home: string, name: string, text: string | undefined): void {
  // A model may well be called "7".
  const isText = text === undefined || z.safeParse(LEAVES.get(name)!, text).success;
  const changes = { [name]: isText ? text : (parsedOrNull(text) ?? text) };
  const { url, model } = checkedSettings(changedSettings(home, changes), settingsPath(home)).embedder;
  if (url && !model)
    throw new StetError('invalid', 'Nothing was changed: embedder.url needs embedder.model to be set.');
  saveSettings(home, changes);
}

export function config(run: Run, name: string | undefined, text: string | undefined, unset: boolean): void {
  if (name !== undefined && !LEAVES.has(name))
    throw new StetError('not-found', `There is no setting "${oneLine(name)}". \`stet config\` lists them.`);
  if (unset && (!name || text !== undefined))
    throw new StetError('invalid', 'With --unset, give the name of a setting and no value.');
  if (name && (unset || text !== undefined)) change(run.home, name, text);

  const stored = storedSettings(run.home);
  const settings = checkedSettings(stored, settingsPath(run.home));
  const names = name ? [name] : [...LEAVES.keys()];
  const shown = (each: string): string => oneLine(String(valueAt(settings, each) ?? ''));
  run.show(Object.fromEntries(names.map((each) => [each, valueAt(settings, each) ?? null])), () =>
    name
      ? [shown(name)]
      : [
          ...table(
            names.map((each) => [
              each,
              valueAt(stored, each) === undefined ? dim(`${shown(each)} (default)`.trim()) : shown(each),
            ]),
          ),
          dim(`They are kept in ${settingsPath(run.home)}.`),
        ],
  );
}
