import { z } from 'zod';
import { name } from '../engine/schemas/fields.ts';
import { OBSERVING_SCHEMAS } from '../engine/schemas/observing.ts';
import type { Embedder } from '../models/embedder.ts';
import { normalised } from '../models/vectors.ts';
import { explainIssues } from '../settings.ts';
import { StetError } from '../system/errors.ts';
import type { CustomEmbedder } from './types.ts';

const callable = z.custom((value) => typeof value === 'function', 'must be a function');

/** The databases would store two names that differ only in such characters as one. */
const owner = z.string().regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, 'must be 1 to 200 characters, none of them a control');

export const Whose = z.strictObject({ owner, project: name.optional() });

/** An `owner` that is misspelt or undefined would put a user's words in another's memory, so both are refused. */
export const Options = Whose.extend({
  owner: owner.exactOptional(),
  home: name.optional(),
  embedder: z.object({ model: name, embed: callable }).optional(),
  llm: z.object({ complete: callable }).optional(),
  onError: callable.optional(),
});

export const InSession = OBSERVING_SCHEMAS.observe.pick({ session: true }).optional();

export function check(schema: z.ZodType, options: unknown): void {
  const { error } = schema.safeParse(options);
  if (error) throw new StetError('invalid', `${explainIssues(error)}.`);
}

/** An application's embedder, held to what the engine relies on: one finite vector of unit length for each text. */
export function checkedEmbedder(custom: CustomEmbedder): Embedder {
  return {
    model: custom.model,
    async embed(texts, options) {
      const vectors = (await custom.embed(texts, options)).map((vector) => Float32Array.from(vector));
      const isSound = (vector: Float32Array): boolean =>
        vector.length > 0 && vector.length === vectors[0]!.length && vector.every(Number.isFinite);
      if (vectors.length === texts.length && vectors.every(isSound)) return vectors.map(normalised);
      throw new StetError('invalid', `The embedder ${custom.model} must give one vector of numbers for each text.`);
    },
  };
}
