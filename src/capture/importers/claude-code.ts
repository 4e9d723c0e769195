import { ingestTranscript } from '../ingest.ts';
import type { Importer } from './importer.ts';

const RECORD_KEY = /"(?:parentUuid|sessionId|leafUuid|isSnapshotUpdate)": ?["nft]/;

export const claudeCodeTranscript: Importer = {
  name: 'a Claude Code transcript',
  // A session that never got a prompt leaves an empty file.
  recognises: (head, path) =>
    head.length
      ? !head.includes(0) &&
        RECORD_KEY.test(head.toString()) &&
        /^\s*\{.*"type": ?"/m.test(new TextDecoder().decode(head))
      : /\.jsonl$/i.test(path),
  async run(path, { context, resolver, attended }) {
    return { ...(await ingestTranscript(context.store, path, { resolver, attended, readable: false })), memories: 0 };
  },
};
