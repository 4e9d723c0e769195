import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsedOrNull } from '../../system/json.ts';
import { configFolder } from './folders.ts';

/** Whether the person's settings turn Stet's plugin on, from whichever marketplace. */
export function pluginIsEnabled(): boolean {
  const path = join(configFolder(), 'settings.json');
  if (!existsSync(path)) return false;
  const settings = parsedOrNull(readFileSync(path, 'utf8').trim()) as { enabledPlugins?: object } | null;
  return Object.entries(settings?.enabledPlugins ?? {}).some(([name, enabled]) => name.startsWith('stet@') && enabled);
}
