import { statSync } from 'node:fs';
import { UNFILED } from '../../records.ts';
import { parsedOrNull } from '../../system/json.ts';
import { ingestTranscript } from '../ingest.ts';
import { type Entry, type OpenCommands, readRecord } from '../transcript/claude-code.ts';
import { linesOf } from '../transcript/lines.ts';
import type { Importer } from './importer.ts';
import type { Intake } from './intake.ts';
import { isJson } from './json.ts';

const RECORD_KEY = /"(?:parentUuid|sessionId|leafUuid|isSnapshotUpdate)": ?["nft]/;
const RECORD_TYPE = /^\s*\{.*"type": ?"(?:user|assistant|system|summary|attachment|progress|mode|\w+-[\w-]+)"/m;

export const claudeCodeTranscript: Importer = {
  name: 'a Claude Code transcript',
  // A session that never got a prompt leaves an empty file. Lines that end in a bare CR would read as one unfinished.
  recognises: (head) =>
    head.bytes.length
      ? isJson(head) && RECORD_KEY.test(head.text) && RECORD_TYPE.test(head.text) && !head.text.includes('}\r{')
      : /\.jsonl$/i.test(head.path),
  async run(path, intake) {
    const { store, resolver, attended, dryRun } = intake.job;
    if (dryRun) return preview(path, intake);
    const { turns, skipped, sessions } = await ingestTranscript(store, path, { resolver, attended, readable: false });
    intake.tally.turns += turns;
    for (const session of sessions) intake.sessions.add(session);
    if (!skipped) return;
    // Only a file with a fault pays for counting its lines. The earlier faults were reported when they were met.
    const faults = [...parsedLines(path).filter(({ fault }) => fault)];
    for (const { place, fault } of faults.slice(-skipped)) intake.reject(place, fault!);
  },
};

function* parsedLines(path: string): Generator<{ place: string; value: unknown; fault?: string }> {
  let number = 0;
  for (const { text, complete } of linesOf(path, 0)) {
    const place = `line ${++number}`;
    const value = text === null ? null : parsedOrNull(text);
    if (value !== null) yield { place, value };
    else if (complete && text?.trim() !== '')
      yield { place, value, fault: text === null ? 'the line is too long' : 'not valid JSON' };
  }
}

async function preview(path: string, intake: Intake): Promise<void> {
  const { store } = intake.job;
  const { size, mtimeMs } = statSync(path);
  if ((await store.sessions.source(path)).read_bytes === size) return;
  const open: OpenCommands = new Map();
  const entries: (Omit<Entry, 'happenings'> & { id: string })[] = [];
  for (const { place, value, fault } of parsedLines(path)) {
    if (fault) intake.reject(place, fault);
    const { happenings, ...entry } = readRecord(value, open);
    for (const happening of happenings)
      if ('id' in happening) entries.push({ ...entry, id: happening.id, at: entry.at || mtimeMs });
  }
  for (const [session, turns] of Map.groupBy(entries, (entry) => entry.session ?? path)) {
    const { folder } = turns[0]!;
    const project = (await store.sessions.get(session))?.project ?? (folder ? await intake.ofFolder(folder) : UNFILED);
    intake.sessions.add(session);
    const wanted = await intake.wanted(turns, await intake.barredUntil(project, session));
    intake.tally.turns += wanted.length;
  }
}
