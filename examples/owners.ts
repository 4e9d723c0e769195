// One store and one loaded model for all of an application's users. Run: node examples/owners.ts
import { openMemory } from 'stet-memory';

const memory = await openMemory({ project: 'support' });

await memory.forOwner('customer-1').remember('Answer in French', { global: true });
await memory.forOwner('customer-2').remember('回答请用中文', { global: true });

for (const owner of ['customer-1', 'customer-2', 'customer-3']) {
  const memories = await memory.forOwner(owner).list();
  console.log(owner, JSON.stringify(memories.map(({ content }) => content)));
}
await memory.close();
