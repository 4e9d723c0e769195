// One prompt to Claude, with the memory that Claude Code has of the current folder.
// Run: ANTHROPIC_API_KEY=… node examples/anthropic.ts "How are prices stored?"
import Anthropic from '@anthropic-ai/sdk';
import { openMemory } from 'stet-memory';

const memory = await openMemory();
const anthropic = memory.wrap(new Anthropic());

await anthropic.messages
  .stream({
    model: 'claude-haiku-4-5',
    max_tokens: 1024,
    messages: [{ role: 'user', content: process.argv[2] ?? 'What do you know about this project?' }],
  })
  .on('text', (text) => process.stdout.write(text))
  .done();
console.log();
await memory.close();
