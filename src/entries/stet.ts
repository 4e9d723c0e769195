#!/usr/bin/env node
// The `stet` command. This file alone runs on an old Node, and loads no more than the command needs.
import { NODE_NEEDED, nodeIsTooOld } from '../system/node-version.ts';

const [command, ...rest] = process.argv.slice(2);

if (nodeIsTooOld()) await (await import('../cli/relaunch.ts')).relaunch(command === 'hook', NODE_NEEDED);
else if (command === 'hook' && !rest.length) await (await import('../cli/hook.ts')).runHook();
else if (command === 'mcp' && !rest.length) {
  // Every session has one of these for hours, and would keep the young heap that loading grew.
  (await import('node:v8')).setFlagsFromString('--semi-space-growth-factor=1');
  (await import('../mcp/stdio.ts')).runMcp();
} else await (await import('../cli/program.ts')).runProgram();
