import { jsonFile } from '../install/json-edit.ts';
import { launch } from '../install/launcher.ts';
import type { Installer, ManagedFile } from '../install/plan.ts';
import { tomlFile } from '../install/toml-edit.ts';
import { claudeCodeInstaller } from './claude-code/install.ts';
import { claudeDesktopInstaller } from './claude-desktop.ts';
import { codexInstaller } from './codex.ts';
import { cursorInstaller } from './cursor.ts';
import { geminiInstaller } from './gemini.ts';

const INSTALLERS: Installer[] = [
  claudeCodeInstaller,
  claudeDesktopInstaller,
  geminiInstaller,
  codexInstaller,
  cursorInstaller,
];

/** Every file of a client's that Stet keeps something in. */
export const managedFiles = (): ManagedFile[] =>
  INSTALLERS.filter((installer) => installer.isPresent()).flatMap((installer) =>
    installer.files(launch(), { jsonFile, tomlFile }),
  );
