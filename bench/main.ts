// `npm run bench`. Tables go to stdout as Markdown, and progress to stderr.
import { Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../src/system/errors.ts';
import { runReranking } from './quality/reranking.ts';
import { type QualityOptions, runQuality, SETS } from './quality/run.ts';
import { runSpeed, SPEED_PARTS, type SpeedOptions } from './speed/run.ts';

function wholeNumber(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number above 0, such as 1000.');
}

const program = new Command('npm run bench --').description('Measures recall and speed.').showHelpAfterError();

program
  .command('quality')
  .description('recall on LoCoMo and LifeBench, beside two baselines, with an ablation')
  .requiredOption('--data <folder>', "holds LoCoMo's locomo*.json and LifeBench's folders of people, at any depth")
  .addOption(new Option('--set <name>', 'only this set').choices(Object.keys(SETS)))
  .option('--limit <n>', 'only the first n conversations or people of each set', wholeNumber)
  .option('--no-baselines', 'only Stet and its ablation')
  .option('--reranker', 'then measure the reranker (a 490 MB download) at several weights')
  .action(async (options: QualityOptions & { reranker?: true }) => {
    await runQuality(options);
    if (options.reranker) await runReranking(options);
  });

program
  .command('speed', { isDefault: true })
  .description('time, memory and disk, on generated stores')
  .addOption(new Option('--only <parts...>', 'only these parts').choices(SPEED_PARTS))
  .option(
    '--turns <sizes>',
    'sizes of store, such as 1000,100000,1000000',
    (list) => list.split(',').map(wholeNumber),
    [1000],
  )
  .option('--runs <n>', 'timings of each operation', wholeNumber, 20)
  .option('--import-turns <n>', 'turns in the import that prompts compete with', wholeNumber, 10_000)
  .option('--transcript-mb <n>', 'size of the one large transcript', wholeNumber, 1024)
  .action((options: SpeedOptions) => runSpeed(options));

try {
  await program.parseAsync();
} catch (error) {
  console.error(`bench: ${messageOf(error)}`);
  process.exitCode = 1;
}
