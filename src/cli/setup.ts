import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Estimate } from '../capture/reader/spending.ts';
import { transcriptsFolder } from '../clients/claude-code/install.ts';
import { chosenInstallers, managedFiles } from '../clients/installers.ts';
import type { StatusReport } from '../engine/operations/inspecting.ts';
import { installLauncher, removeLauncher } from '../install/launcher.ts';
import { apply, planInstall, planUninstall } from '../install/plan.ts';
import { EndpointEmbedder } from '../models/endpoint-embedder.ts';
import { localModelIsReady } from '../models/local/local-embedder.ts';
import { rerankerIsPrepared } from '../models/local/mmarco.ts';
import { changedSettings, checkedSettings, readSettings, type Settings, settingsPath } from '../settings.ts';
import { messageOf, StetError } from '../system/errors.ts';
import { cacheFolder } from '../system/paths.ts';
import type { Run } from './command.ts';
import { sayProblems } from './commands/transfer.ts';
import { saveSettings } from './config.ts';
import { fetchModel, fetchReranker } from './model.ts';
import { claudeMemPath, offerClaudeMem } from './setup-claude-mem.ts';
import { agree, ask, bold, count, memoryLine, say } from './terminal.ts';

export interface SetupOptions {
  yes?: boolean;
  clients?: string[];
  claudeMem?: boolean;
  llm?: string;
  llmModel?: string;
  modelDir?: string;
  embedUrl?: string;
  embedModel?: string;
  embedDimensions?: number;
}

/** Set-up waits this long for the first memories. The rest come in the background. */
const LEARNING_MS = 45_000;
const SHOWN_MEMORIES = 10;
/** Dollars for a million tokens, as Claude Code 2.1 prices Haiku. */
const HAIKU_PRICE = { input: 0.1, output: 0.5 };

function settingsFrom({ llm, llmModel, embedUrl, embedModel, embedDimensions }: SetupOptions): Record<string, unknown> {
  if (embedUrl && embedUrl !== 'local' ? !embedModel : embedModel)
    throw new StetError('invalid', 'Give --embed-url and --embed-model together.');
  return {
    ...(llm && { 'reader.llm': llm, 'reader.model': undefined }),
    ...(llmModel && { 'reader.model': llmModel }),
    ...(embedUrl && {
      embedder: embedUrl === 'local' ? undefined : { url: embedUrl, model: embedModel, dimensions: embedDimensions },
    }),
  };
}

export async function setup(run: Run, options: SetupOptions): Promise<void> {
  const { home } = run;
  const changes = settingsFrom(options);
  const settings = checkedSettings(changedSettings(home, changes), settingsPath(home));
  const installers = chosenInstallers(options.clients);
  const edits = planInstall(home, managedFiles(installers));
  const transcripts = existsSync(transcriptsFolder());
  const claudeMem = options.claudeMem === false ? undefined : claudeMemPath();

  say(bold('Stet will:'));
  if (!settings.embedder.url && !localModelIsReady(cacheFolder()))
    say(`  - fetch its embedding model (220 MB) and a runtime for it into ${cacheFolder()}`);
  if (settings.search.reranker && !rerankerIsPrepared(cacheFolder()))
    say(`  - fetch the reranker (490 MB) into ${cacheFolder()}`);
  for (const { file } of edits) say(`  - add to ${file.path}: ${file.summary}`);
  if (transcripts) say(`  - import the transcripts and auto memory in ${transcriptsFolder()}, less secrets`);
  if (claudeMem) say(`  - ${options.yes ? 'import' : 'offer to import'} claude-mem's database, ${claudeMem}`);
  say(`  - keep its store in ${home}`);
  if (settings.embedder.url) say(`  - send redacted text to ${new URL(settings.embedder.url).host} to be embedded`);
  if (settings.reader.llm !== 'off')
    say(`  - have the reader (${settings.reader.llm}) read the redacted prose of new conversations`);
  await agree(options.yes, 'Go ahead?', true);

  const embeds = await prepareEmbedder(run, settings, options);
  await fetchReranker(run, options.modelDir);
  saveSettings(home, changes);
  await installLauncher(say);
  // Planned again, since the client may have written to its files while the model was being fetched.
  apply(home, planInstall(home, managedFiles(installers)));

  const imported = transcripts ? await run.call('import', { paths: [transcriptsFolder()], read: false }) : undefined;
  if (imported) sayProblems(imported);
  // After the transcripts, which tell where its sessions were held.
  if (claudeMem) await offerClaudeMem(run, claudeMem, Boolean(options.yes));
  const status = await learn(run);
  const estimate = await run.call('estimate', {});
  const recommends = settings.reader.llm === 'off' && !options.llm;
  if (recommends) await recommendReader(run, estimate, Boolean(options.yes));

  const learned = await run.call('list', { all: true, status: 'active', limit: SHOWN_MEMORIES });
  const { store, unjudged } = status;
  run.show(
    {
      changed: edits.map(({ file }) => file.path),
      embeds,
      reader: readSettings(home).reader.llm,
      store,
      estimate,
      learned,
    },
    () => [
      '',
      bold(
        `Stet is ready${embeds ? '' : ', by keyword alone'}. It has ${count(store.turns, 'turn')} from ${count(store.projects, 'project')}, and has learned ${count(store.memories, 'thing')}${unjudged ? ' so far' : ''}.`,
      ),
      ...learned.map((memory) => `  ${memoryLine(memory)}`),
      'Start a new Claude Code session and work as usual. `stet list` shows what it keeps, and `stet why` what a prompt was given.',
      ...installers.flatMap(({ lastStep }) => lastStep ?? []),
    ],
  );
}

/** A model that cannot be reached is no reason to stop. One that was named and is wrong is. */
async function prepareEmbedder(
  run: Run,
  { embedder: { url, model, dimensions } }: Settings,
  { modelDir }: SetupOptions,
): Promise<boolean> {
  try {
    if (url && model)
      await new EndpointEmbedder({ url, model, dimensions, apiKey: process.env.STET_EMBED_API_KEY }).embed(['test']);
    else await fetchModel(run, modelDir);
    return true;
  } catch (error) {
    if (!(error instanceof StetError) || error.code !== 'unavailable') throw error;
    say(
      `${messageOf(error)}\nStet works by keyword for now. Run \`stet setup\` again once the model can be reached, and all that is stored by then is embedded.`,
    );
    return false;
  }
}

async function learn(run: Run): Promise<StatusReport> {
  const first = await statusOf(run);
  let status = first;
  for (const until = Date.now() + LEARNING_MS; status.unjudged && Date.now() < until; status = await statusOf(run)) {
    run.bar.onProgress({ stage: 'memories', done: first.unjudged - status.unjudged, total: first.unjudged });
    await sleep(200);
  }
  run.bar.end();
  return status;
}

const statusOf = (run: Run): Promise<StatusReport> => run.worker.call('status', run.caller, {});

async function recommendReader(
  run: Run,
  { exchanges, calls, inputTokens, outputTokens }: Estimate,
  unattended: boolean,
): Promise<void> {
  const dollars = (inputTokens * HAIKU_PRICE.input + outputTokens * HAIKU_PRICE.output) / 1e6;
  const cap = readSettings(run.home).reader.dailyTokens.toLocaleString('en');
  say(
    `\n${bold('Recommended: the reader.')} By itself Stet keeps only what it is sure of, and calls no LLM. The reader has Haiku read the redacted prose of your conversations through your own \`claude -p\`, and finds far more. It takes at most ${cap} input tokens a day.`,
  );
  if (exchanges)
    say(
      `Your history of ${count(exchanges, 'exchange')} would take about ${count(calls, 'call')} and ${count(inputTokens, 'input token')}: at most about $${Math.max(0.01, dollars).toFixed(2)} at Haiku's list price, or the same from your plan's allowance.`,
    );
  if (unattended) return say('It is off. To turn it on: stet setup --llm claude');
  if (!(await ask('Turn the reader on for new conversations?', false))) return;
  saveSettings(run.home, { 'reader.llm': 'claude' });
  if (exchanges && (await ask('Have it read your history too?', false)))
    await run.call('import', { paths: [transcriptsFolder()], read: true });
}

export async function uninstall(run: Run, yes: boolean | undefined): Promise<void> {
  const { home } = run;
  const edits = planUninstall(home, managedFiles());
  for (const { file } of edits) say(`Stet will take out of ${file.path}: ${file.summary}`);
  if (edits.length) await agree(yes, 'Go ahead?', true);
  apply(home, planUninstall(home, managedFiles()));
  await run.worker.stop();
  removeLauncher();
  run.show({ changed: edits.map(({ file }) => file.path), store: home }, () => [
    `${edits.length ? 'Stet is disconnected' : 'Stet was not set up'}. Your memories are in ${home}, and the model in ${cacheFolder()}.`,
  ]);
}
