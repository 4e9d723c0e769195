// Stet as the backend of the API's memory tool. Run: ANTHROPIC_API_KEY=… node examples/memory-tool.ts
import Anthropic from '@anthropic-ai/sdk';
import { betaMemoryTool } from '@anthropic-ai/sdk/helpers/beta/memory';
import { openMemory } from 'stet-memory';

const memory = await openMemory({ owner: 'example', project: 'travel' });

await new Anthropic().beta.messages.toolRunner({
  model: 'claude-haiku-4-5',
  max_tokens: 1024,
  tools: [betaMemoryTool(memory.toolHandlers())],
  messages: [{ role: 'user', content: 'Make a note that I always take the aisle seat.' }],
});

const { results } = await memory.search('which seat', { limit: 1 });
console.log(`Found: ${results[0]?.content}`);
await memory.close();
