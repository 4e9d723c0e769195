import type { Input } from '../../engine/schemas.ts';
import { STATUSES } from '../../records.ts';
import { StetError } from '../../system/errors.ts';
import {
  command,
  filterOptions,
  numberOption,
  option,
  projectOption,
  type Registration,
  typeOption,
  yesOption,
} from '../command.ts';
import { memoryFromStdin } from '../stdin.ts';
import { agree, count, day, dim, memoryCells, memoryLine, oneLine, say } from '../terminal.ts';

const remember = command<Omit<Input<'remember'>, 'content'> & { tag?: string[]; pin?: boolean }>({
  usage: 'remember <text...>',
  summary: 'save a memory, as written; "-" reads it from stdin',
  example: 'stet remember "Prices are stored in cents" --type fact\n  pbpaste | stet remember - --global',
  options: [
    typeOption('its type, if Stet should not tell from the words'),
    option('--global', 'for all your projects'),
    option('--pin', 'put it in every session brief, and never let it fade'),
    option('--tag <tags...>', 'its tags'),
    option('--replaces <ids...>', 'memories that it makes untrue'),
    projectOption(),
  ],
  async run(run, { tag, pin, ...options }, words: string[]) {
    const content = words.join(' ') === '-' ? await memoryFromStdin() : words.join(' ');
    run.show(await run.call('remember', { ...options, content, tags: tag, pinned: pin }), (memory) => [
      `${memory.action === 'saved' ? 'Saved' : 'Known'}     ${memoryLine(memory)}`,
      ...memory.replaced.map((old) => `Replaced  ${memoryLine(old)}`),
      ...memory.doubts.map((other) => `Kept too  ${memoryLine(other)}`),
      memory.replaced.length > 0 && dim('If both are true: stet restore ID --keep-both'),
      memory.project === 'unfiled' &&
        dim(
          'This folder is not a project, so it will be found by search but never injected. Add --global or --project.',
        ),
    ]);
  },
});

const list = command<Input<'list'>>({
  usage: 'list',
  summary: "list this project's memories and the global ones",
  example: 'stet list --type pitfall --since 2027-01-01',
  options: [
    option('--all', 'every project and status'),
    option('--status <status>', 'only this status').choices(STATUSES),
    numberOption('--limit <n>', 'only the latest n'),
    ...filterOptions(),
  ],
  async run(run, options) {
    const memories = await run.call('list', options);
    if (!options.all || !memories.length)
      return run.show(memories, () =>
        memories.length
          ? memories.map((memory) => memoryLine(memory))
          : [options.all ? 'No memories.' : 'No memories here. `stet list --all` shows every project.'],
      );
    const { table } = await import('../table.ts');
    const names = new Map((await run.call('projects', {})).map(({ id, name }) => [id, name]));
    run.show(memories, () =>
      table(
        memories.map((memory) =>
          memoryCells(memory).toSpliced(3, 0, oneLine(names.get(memory.project) ?? memory.project)),
        ),
      ),
    );
  },
});

const show = command({
  usage: 'show <id>',
  summary: 'show a memory with its source and its history',
  example: 'stet show 3f2a9c1e',
  async run(run, _, id: string) {
    const shown = await run.call('show', { id });
    const { injections } = await run.call('trace', { id: shown.id });
    run.show({ ...shown, injections }, (memory) => [
      memoryLine(memory),
      dim(
        oneLine(
          `project ${memory.project}, confidence ${memory.confidence}, from ${memory.origin}${memory.tags.length ? `, tags ${memory.tags.join(' ')}` : ''}`,
        ),
      ),
      memory.superseded_by && `Replaced by ${memory.superseded_by}`,
      ...memory.replaced.map((old) => `Replaced  ${memoryLine(old)}`),
      ...memory.history.map(
        ({ kind, at, before }) =>
          `${dim(day(at))}  ${kind}${before.content ? `, from: ${oneLine(before.content)}` : ''}`,
      ),
      ...memory.turns.map(({ role, at, content }) => `${dim(day(at))}  ${role}: ${oneLine(content).slice(0, 400)}`),
      ...injections
        .slice(0, 5)
        .map(({ at, prompt, reason }) => `${dim(day(at))}  injected: ${oneLine(prompt ?? reason)}`),
    ]);
  },
});

const edit = command<Pick<Input<'update'>, 'content' | 'type'> & { tag?: string[] }>({
  usage: 'edit <id>',
  summary: 'reword a memory in $EDITOR, or change it by options; the old words stay in its history',
  example: 'stet edit 3f2a9c1e\n  stet edit 3f2a9c1e --content "Staging is on port 9443" --type fact',
  options: [
    option('--content <text>', 'its new words'),
    typeOption('its new type'),
    option('--tag <tags...>', 'its new tags'),
  ],
  async run(run, { content, type, tag: tags }, given: string) {
    const { id, ...old } = await run.call('show', { id: given });
    const typed =
      content === undefined && !type && !tags ? (await import('../editor.ts')).inEditor(old.content) : undefined;
    if (typed === '')
      throw new StetError('invalid', 'Nothing was changed: the text is empty. `stet forget` erases a memory.');
    const memory = await run.call('update', { id, content: typed ?? content, type, tags }).catch((error) => {
      if (typed) say(`This was not saved:\n${typed}\n`);
      throw error;
    });
    run.show(memory, () => [
      `${memory.updated_at === old.updated_at ? 'Unchanged' : 'Edited   '} ${memoryLine(memory)}`,
    ]);
  },
});

const archive = command({
  usage: 'archive <ids...>',
  summary: 'stop injecting memories; a search still finds them',
  example: 'stet archive 3f2a9c1e 7b01d4aa',
  async run(run, _, ids: string[]) {
    run.show(await run.call('mark', { ids, as: 'archived' }), ({ changed }) => [
      `Archived ${count(changed, 'memory', 'memories')}.`,
    ]);
  },
});

const move = command({
  usage: 'move <project> <ids...>',
  summary: 'move memories to another project, or to "global"',
  example: 'stet move global 3f2a9c1e',
  async run(run, _, to: string, ids: string[]) {
    run.show(await run.call('move', { ids, to }), ({ changed }) => [`Moved ${count(changed, 'memory', 'memories')}.`]);
  },
});

const pin = command<{ off?: boolean }>({
  usage: 'pin <id>',
  summary: 'put a memory in every session brief, and never let it fade',
  example: 'stet pin 3f2a9c1e',
  options: [option('--off', 'unpin it')],
  async run(run, { off }, id: string) {
    run.show(await run.call('update', { id, pinned: !off }), (memory) => [memoryLine(memory)]);
  },
});

const restore = command<{ keepBoth?: boolean }>({
  usage: 'restore <id>',
  summary: 'make a replaced, archived or withdrawn memory current again',
  example: 'stet restore 3f2a9c1e --keep-both',
  options: [option('--keep-both', 'leave the memory that replaced it active too')],
  async run(run, { keepBoth }, id: string) {
    run.show(await run.call('restore', { id, keepBoth }), (memory) => [`Restored  ${memoryLine(memory)}`]);
  },
});

const forget = command<{ yes?: boolean; session?: string; project?: string }>({
  usage: 'forget [id]',
  summary: 'erase a memory and its evidence, a turn, a session or a project, for good',
  example: 'stet forget 3f2a9c1e',
  options: [option('--session <id>', 'a whole session'), option('--project <name>', 'a whole project'), yesOption()],
  async run(run, { yes, session, project }, id: string | undefined) {
    const amount = ({ memories, turns }: { memories: number; turns: number }): string =>
      `${count(memories, 'memory', 'memories')} and ${count(turns, 'turn')}`;
    if (!yes) {
      const preview = await run.call('forget', { id, session, project, dryRun: true });
      say(`${oneLine(preview.subject).slice(0, 300)}\nThis erases ${amount(preview)}, and cannot be undone.`);
      await agree(yes, 'Erase?', false);
    }
    const { subject: _, ...erased } = await run.call('forget', { id, session, project });
    run.show(erased, () => [`Erased ${amount(erased)}.`]);
  },
});

export const MEMORY_COMMANDS: Registration[] = [remember, list, show, edit, pin, move, archive, restore, forget];
