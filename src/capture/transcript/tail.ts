import { statSync } from 'node:fs';
import { LIMITS } from '../../limits.ts';
import { parsedOrNull } from '../../system/json.ts';
import { type Happening, readRecord } from './claude-code.ts';
import { linesOf } from './lines.ts';

const RECORDS = 12;
const WORTH_PARSING = /"type": ?"(?:user|assistant)"/;

/** What happened last in a transcript, read from a bounded tail. A missing file is an empty one. */
export function tailOf(path: string): Happening[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return [];
  for (let bytes = LIMITS.transcriptTailBytes / 16; ; bytes *= 4) {
    const lines = [...linesOf(path, Math.max(0, stats.size - bytes))].filter(
      ({ text }) => text && WORTH_PARSING.test(text),
    );
    const open = new Map<string, string>();
    const happenings = lines.flatMap(({ text }) => readRecord(parsedOrNull(text!), open).happenings);
    const hasPrompt = happenings.some((happening) => happening.kind === 'said' && happening.role === 'user');
    if (hasPrompt || lines.length >= RECORDS || bytes >= Math.min(stats.size, LIMITS.transcriptTailBytes))
      return happenings;
  }
}
