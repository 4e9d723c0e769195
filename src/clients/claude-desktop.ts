// Claude Desktop's chats run no hooks and have no folder, so all goes through MCP.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { SERVER_SUMMARY, serverEntry, serverOf } from '../install/entries.ts';
import type { Installer } from '../install/plan.ts';

/** Its folders that are there. On Windows the packaged app reads a private copy of the roaming folder. */
function folders(): string[] {
  const { APPDATA = '', LOCALAPPDATA = '', XDG_CONFIG_HOME } = process.env;
  const parents =
    process.platform === 'win32'
      ? [APPDATA, join(LOCALAPPDATA, 'Packages', 'Claude_pzs8sxrjxfjjc', 'LocalCache', 'Roaming')]
      : process.platform === 'darwin'
        ? [join(homedir(), 'Library', 'Application Support')]
        : [XDG_CONFIG_HOME || join(homedir(), '.config')];
  return parents.map((parent) => join(parent, 'Claude')).filter((folder) => existsSync(folder));
}

export const claudeDesktopInstaller: Installer = {
  name: 'Claude Desktop',
  isPresent: () => folders().length > 0,
  files: (launch, { jsonFile }) =>
    folders().map((folder) =>
      jsonFile(join(folder, 'claude_desktop_config.json'), SERVER_SUMMARY, [
        serverEntry({ ...serverOf(launch), env: { STET_CLIENT: 'claude-desktop' } }),
      ]),
    ),
};
