import { explainIssues } from '../settings.ts';
import { StetError } from '../system/errors.ts';
import { Background } from './background.ts';
import type { Call } from './call.ts';
import type { Caller } from './caller.ts';
import { CURATING_OPERATIONS } from './operations/curating.ts';
import { SESSION_OPERATIONS } from './operations/events.ts';
import { conversation, list, search, show } from './operations/finding.ts';
import { TRANSFER_OPERATIONS } from './operations/importing.ts';
import { UPKEEP_OPERATIONS } from './operations/inspecting.ts';
import { OBSERVING_OPERATIONS } from './operations/observing.ts';
import { brief, recall, why } from './operations/recalling.ts';
import { forget, remember, restore, update } from './operations/writing.ts';
import { type Progress, Runtime, type RuntimeOptions } from './runtime.ts';
import { type Checked, type Input, type OperationName, SCHEMAS } from './schemas.ts';

const OPERATIONS = {
  ...SESSION_OPERATIONS,
  remember,
  update,
  restore,
  forget,
  search,
  conversation,
  list,
  show,
  recall,
  brief,
  why,
  ...CURATING_OPERATIONS,
  ...OBSERVING_OPERATIONS,
  ...TRANSFER_OPERATIONS,
  ...UPKEEP_OPERATIONS,
} satisfies { [Name in OperationName]: (call: Call, input: Checked<Name>) => Promise<unknown> };

export type Output<Name extends OperationName> = Awaited<ReturnType<(typeof OPERATIONS)[Name]>>;

/** Whatever carries out operations: the engine itself, or a line to the worker that holds one. */
export interface Operations {
  call<Name extends OperationName>(
    name: Name,
    caller: Caller,
    input: Input<Name>,
    onProgress?: (progress: Progress) => void,
  ): Promise<Output<Name>>;
}

export interface EngineOptions extends RuntimeOptions {
  /** Whether it judges, embeds and reads by itself. A process that answers one hook does not. */
  background: boolean;
}

/** The one facade over the four layers. */
export class Engine implements Operations {
  readonly runtime: Runtime;
  readonly background: Background;

  constructor(options: EngineOptions) {
    this.runtime = new Runtime(options);
    this.background = new Background(this.runtime, options.background);
  }

  async call<Name extends OperationName>(
    name: Name,
    caller: Caller,
    input: Input<Name>,
    onProgress: (progress: Progress) => void = () => {},
  ): Promise<Output<Name>> {
    if (!Object.hasOwn(OPERATIONS, name)) throw new StetError('not-found', `There is no operation "${name}".`);
    const { data, error } = SCHEMAS[name].safeParse(input);
    if (error)
      throw new StetError(
        error.issues.some(({ code }) => code === 'too_big') ? 'too-large' : 'invalid',
        `${explainIssues(error)}.`,
      );
    const run = OPERATIONS[name] as (call: Call, input: unknown) => Promise<Output<Name>>;
    try {
      return await run({ runtime: this.runtime, background: this.background, caller, onProgress }, data);
    } catch (failure) {
      throw this.runtime.store.access.backend.explain(failure);
    }
  }

  async close(): Promise<void> {
    await this.background.stop();
    await this.runtime.inTurn(() => this.runtime.models.close());
    await this.runtime.store.close();
  }
}
