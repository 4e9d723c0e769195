import { jsonFile } from '../install/json-edit.ts';
import { launch } from '../install/launcher.ts';
import type { Installer, ManagedFile } from '../install/plan.ts';
import { tomlFile } from '../install/toml-edit.ts';
import { StetError } from '../system/errors.ts';
import { claudeCodeInstaller } from './claude-code/install.ts';
import { claudeDesktopInstaller } from './claude-desktop.ts';
import { codexInstaller } from './codex.ts';
import { cursorInstaller } from './cursor.ts';
import { geminiInstaller } from './gemini.ts';

const INSTALLERS = new Map<string, Installer>([
  ['claude-code', claudeCodeInstaller],
  ['claude-desktop', claudeDesktopInstaller],
  ['gemini', geminiInstaller],
  ['codex', codexInstaller],
  ['cursor', cursorInstaller],
]);

/** The clients with these names, or else all that are on this machine. */
export function chosenInstallers(names?: string[]): Installer[] {
  if (!names) return [...INSTALLERS.values()].filter((installer) => installer.isPresent());
  return [...new Set(names)].map((name) => {
    const installer = INSTALLERS.get(name);
    if (!installer)
      throw new StetError('invalid', `There is no client "${name}". Choose from ${[...INSTALLERS.keys()].join(', ')}.`);
    if (!installer.isPresent())
      throw new StetError('not-found', `${installer.name} was not found. Start it once, then run set-up again.`);
    return installer;
  });
}

/** Every file of these clients' that Stet keeps something in. */
export const managedFiles = (installers: Installer[] = chosenInstallers()): ManagedFile[] =>
  installers.flatMap((installer) => installer.files(launch(), { jsonFile, tomlFile }));
