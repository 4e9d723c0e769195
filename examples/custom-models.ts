// Your own embedder and reader. Run: ANTHROPIC_API_KEY=… node examples/custom-models.ts
import Anthropic from '@anthropic-ai/sdk';
import { type CustomEmbedder, type Llm, openMemory } from 'stet-memory';

/** Counts pairs of letters, so that it runs anywhere. A real one would call a model. */
const embedder: CustomEmbedder = {
  model: 'letter-pairs-256',
  embed: async (texts) =>
    texts.map((text) => {
      const counts = new Float32Array(256);
      for (let i = 1; i < text.length; i++) counts[(31 * text.charCodeAt(i - 1) + text.charCodeAt(i)) % 256]!++;
      return counts;
    }),
};

const anthropic = new Anthropic();
const llm: Llm = {
  async complete({ system, input, schema }) {
    const { content } = await anthropic.messages.create({
      model: 'claude-haiku-4-5',
      max_tokens: 4096,
      system: `${system}\n\nAnswer with JSON alone, in this schema: ${JSON.stringify(schema)}`,
      messages: [{ role: 'user', content: input }],
    });
    return content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  },
};

const memory = await openMemory({ owner: 'example', project: 'models', embedder, llm });
await memory.observe([
  { role: 'user', content: 'Which queue should the mailer use?' },
  { role: 'assistant', content: '1. Redis streams. 2. A table in PostgreSQL.' },
  { role: 'user', content: '2' },
]);
await memory.settle();
for (const { type, content } of await memory.list()) console.log(`[${type}] ${content}`);
await memory.close();
