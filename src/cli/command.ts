import { type Command, Option } from 'commander';
import { type Caller, callerFrom } from '../engine/caller.ts';
import type { Output } from '../engine/engine.ts';
import type { Input, OperationName } from '../engine/schemas.ts';
import { MEMORY_TYPES } from '../records.ts';
import { homeFolder } from '../system/paths.ts';
import { WorkerClient } from '../worker/client.ts';
import { ProgressBar, print } from './terminal.ts';

export interface CommonOptions {
  json?: boolean;
  project?: string;
}

/** One run of a command: its line to the worker, and how it prints. */
export class Run {
  readonly home: string = homeFolder();
  readonly worker: WorkerClient = new WorkerClient(this.home);
  readonly bar: ProgressBar = new ProgressBar();
  readonly #options: CommonOptions;

  constructor(options: CommonOptions) {
    this.#options = options;
  }

  get caller(): Caller {
    return { ...callerFrom(process.env, process.cwd()), project: this.#options.project };
  }

  call<Name extends OperationName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    return this.worker.call(name, this.caller, input, this.bar.onProgress).finally(() => this.bar.end());
  }

  /** Prints `result` with `--json`, and else the lines made from it. */
  show<T>(result: T, lines: (result: T) => (string | false | null | undefined)[]): void {
    print(
      this.#options.json
        ? JSON.stringify(result, null, 2)
        : lines(result)
            .filter((line) => typeof line === 'string')
            .join('\n'),
    );
  }
}

export interface Definition<Options> {
  /** The name and the arguments, as commander writes them. */
  usage: string;
  summary: string;
  example: string;
  options?: Option[];
  subcommands?: Registration[];
  /** Each argument is a string, or a list of strings if it is variadic. */
  run(run: Run, options: Options, ...args: never[]): Promise<void>;
}

export type Registration = (program: Command) => void;

export function command<Options = object>({
  usage,
  summary,
  example,
  options = [],
  subcommands = [],
  run,
}: Definition<Options>): Registration {
  return (program) => {
    const own = program.command(usage).description(summary).addHelpText('after', `\nExample:\n  ${example}`);
    for (const option of [...options, new Option('--json', 'print JSON alone')]) own.addOption(option);
    for (const register of subcommands) register(own);
    own.action(async () => {
      // A parent takes `--json` for itself, wherever it is written.
      const given = own.optsWithGlobals();
      const current = new Run(given);
      await run(current, given as Options, ...(own.processedArgs as never[])).finally(() => current.worker.close());
    });
  };
}

export const option = (flags: string, description: string): Option => new Option(flags, description);
export const numberOption = (flags: string, description: string): Option =>
  option(flags, description).argParser(Number);
export const typeOption = (description: string): Option => option('--type <type>', description).choices(MEMORY_TYPES);
export const projectOption = (): Option => option('--project <name>', "this project, not the current folder's");
export const yesOption = (): Option => option('-y, --yes', 'do not ask first');

export const filterOptions = (): Option[] => [
  typeOption('only memories of this type'),
  option('--tag <tag>', 'only memories with this tag'),
  option('--session <id>', 'only what was said in this session'),
  option('--since <date>', 'from this day on'),
  option('--until <date>', 'up to and including this day'),
  projectOption(),
];
