import { onTestFinished } from 'vitest';
import { openMemory } from '../../src/index.ts';
import { embedder } from './engine.ts';
import { scratch } from './scratch.ts';

/** The library on a new store, with the embedder that the test file has loaded. `faults` has what it reported. */
export async function testMemory({ home = scratch(), ...options } = {}) {
  const faults = [];
  const onError = (error, where) => faults.push(`${where}: ${error.message}`);
  const memory = await openMemory({ home, project: 'shop', embedder, onError, ...options });
  onTestFinished(() => memory.close());
  return { memory, home, faults };
}

export const exchange = (prompt, reply = 'Noted.') => [
  { role: 'user', content: prompt },
  { role: 'assistant', content: reply },
];

export const contentsOf = async (memory) => (await memory.list()).map(({ content }) => content);

/** Every stored turn, sorted. A search ranks all that a small store has. */
export async function historyOf(memory) {
  const { results } = await memory.search('anything', { source: 'history', limit: 100 });
  return results.map(({ content }) => content).sort();
}

/** Made here, so that no scanner takes this file for a leak. */
export const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;
