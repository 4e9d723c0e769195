// Remember, observe, recall, search, update and forget. Run: node examples/basics.ts
import { openMemory } from 'stet-memory';

const memory = await openMemory({ owner: 'example', project: 'shop' });

const prices = await memory.remember('Prices are stored in cents');
await memory.observe([
  { role: 'user', content: 'Remember: refunds over 200 euros need a second approval.' },
  { role: 'assistant', content: 'Noted.' },
]);

const { text } = await memory.recall('How are prices stored in this project?');
console.log(text);

const { results } = await memory.search('who approves refunds', { source: 'memories', limit: 1 });
console.log(`Found: ${results[0]?.content}`);

await memory.update(prices.id, { pinned: true });
console.log((await memory.brief()).text);

await memory.forget({ project: 'shop' });
console.log(`Left: ${(await memory.list()).length}`);
await memory.close();
