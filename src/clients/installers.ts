import { launch } from '../install/launcher.ts';
import type { Installer, ManagedFile } from '../install/plan.ts';
import { claudeCodeInstaller } from './claude-code/install.ts';

const INSTALLERS: Installer[] = [claudeCodeInstaller];

/** Every file of a client's that Stet keeps something in. */
export const managedFiles = (): ManagedFile[] =>
  INSTALLERS.filter((installer) => installer.isPresent()).flatMap((installer) => installer.files(launch()));
