// Cursor: through MCP alone, since its hook for a prompt cannot add context.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { SERVER_SUMMARY, serverEntry, serverOf } from '../install/entries.ts';
import type { Installer } from '../install/plan.ts';

const folder = (): string => join(homedir(), '.cursor');

export const cursorInstaller: Installer = {
  name: 'Cursor',
  isPresent: () => existsSync(folder()),
  files(launch, { jsonFile }) {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in, and does not start the server there
    const env = { STET_CLIENT: 'cursor', STET_FOLDER: '${workspaceFolder}' };
    const server = serverEntry({ type: 'stdio', ...serverOf(launch), env });
    return [jsonFile(join(folder(), 'mcp.json'), SERVER_SUMMARY, [{ ...server, amidComments: true }])];
  },
};
