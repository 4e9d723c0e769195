import type { Linear } from './learning/linear.ts';
import { KEYWORD_WEIGHTS, type SpaceModelName } from './learning/weights.ts';
import type { Reranker } from './models/reranker.ts';
import type { Space } from './models/space.ts';
import type { Settings } from './settings.ts';
import type { Store } from './store/store.ts';

/** What the four layers work with for the length of one task. */
export interface Context {
  store: Store;
  /** Undefined while there is no embedder. Everything then works by keyword. */
  space: Space | undefined;
  /** Only an explicit search is given one. */
  reranker?: Reranker;
  settings: Settings;
  now: number;
  /** Someone is waiting for the result. */
  urgent: boolean;
}

export const modelFor = ({ space }: Pick<Context, 'space'>, name: SpaceModelName): Linear =>
  (space?.weights ?? KEYWORD_WEIGHTS).model(name);
