import { resolve } from 'node:path';
import { shortId } from '../../records.ts';
import { command, numberOption, option, projectOption, type Registration, yesOption } from '../command.ts';
import { agree, count, day, dim, oneLine } from '../terminal.ts';

const rename = command({
  usage: 'rename <project> <name>',
  summary: 'change what a project is called',
  example: 'stet projects rename acme/shop storefront',
  async run(run, _, project: string, name: string) {
    run.show(await run.call('renameProject', { project, name }), ({ id, name }) => [
      oneLine(`${id} is now called ${name}.`),
    ]);
  },
});

const merge = command<{ yes?: boolean }>({
  usage: 'merge <project> <into>',
  summary: 'make two projects one, for good',
  example: 'stet projects merge acme/shop-old acme/shop',
  options: [yesOption()],
  async run(run, { yes }, project: string, into: string) {
    await agree(yes, oneLine(`Merge ${project} into ${into}? It cannot be undone.`), false);
    run.show(await run.call('mergeProject', { project, into }), ({ name, memories, turns }) => [
      `${oneLine(name)} now has ${count(memories, 'memory', 'memories')} and ${count(turns, 'turn')}.`,
    ]);
  },
});

const exclude = command<{ off?: boolean }>({
  usage: 'exclude [project]',
  summary: "capture and inject nothing in a project, by default this folder's",
  example: 'stet projects exclude acme/payroll',
  options: [option('--off', 'include it again')],
  async run(run, { off }, named: string | undefined) {
    const project = named ?? (await run.call('projects', {})).find(({ current }) => current)!.id;
    run.show(await run.call('excludeProject', { project, excluded: !off }), ({ name, excluded }) => [
      `${oneLine(name)} is ${excluded ? 'excluded' : 'included'}.`,
      excluded && dim('What is stored stays. `stet forget --project NAME` erases it.'),
    ]);
  },
});

const link = command({
  usage: 'link <folder> <project>',
  summary: 'count a folder and all under it as one project, which is made if the name is new',
  example: 'stet projects link ~/writing/thesis thesis',
  async run(run, _, folder: string, name: string) {
    run.show(await run.call('linkFolder', { folder: resolve(folder), project: name }), ({ project, left }) => [
      oneLine(`${resolve(folder)} and all under it now belong to ${project.name}.`),
      ...left.map(({ id, name }) =>
        oneLine(`${name} keeps what it holds. To bring that along: stet projects merge "${id}" "${project.id}"`),
      ),
    ]);
  },
});

const unlink = command({
  usage: 'unlink <folder>',
  summary: 'let a linked folder be its own project again',
  example: 'stet projects unlink ~/writing/thesis',
  async run(run, _, folder: string) {
    run.show(await run.call('unlinkFolder', { folder: resolve(folder) }), (unlinked) => [
      `${oneLine(unlinked.folder)} is no longer linked.`,
    ]);
  },
});

const assign = command<{ yes?: boolean }>({
  usage: 'assign <project> [sessions...]',
  summary: 'file unfiled sessions under a project: those named, or else all',
  example: 'stet projects assign thesis 5d1e77b0',
  options: [yesOption()],
  async run(run, { yes }, to: string, named: string[]) {
    if (!named.length) await agree(yes, oneLine(`File every unfiled session under ${to}? It cannot be undone.`), false);
    run.show(await run.call('assign', { to, sessions: named.length ? named : undefined }), (moved) => [
      `Filed ${count(moved.sessions, 'session')} under ${oneLine(moved.project)}: ${count(moved.turns, 'turn')}, ${count(moved.memories, 'memory', 'memories')}.`,
    ]);
  },
});

const projects = command({
  usage: 'projects',
  summary: 'list the projects, or rename, merge, exclude or link one',
  example: 'stet projects',
  subcommands: [rename, merge, exclude, link, unlink, assign],
  async run(run) {
    const { table } = await import('../table.ts');
    run.show(await run.call('projects', {}), (all) =>
      table([
        ['', 'Project', 'Memories', 'Turns', 'Id'].map(dim),
        ...all.map(({ id, name, current, memories, turns, excluded, linked }) => [
          current ? '*' : '',
          oneLine(name),
          memories,
          turns,
          dim(oneLine([id, excluded ? '(excluded)' : '', ...linked.map((path) => `(linked: ${path})`)].join(' '))),
        ]),
      ]),
    );
  },
});

const sessions = command<{ all?: boolean; limit?: number }>({
  usage: 'sessions',
  summary: 'list the latest sessions',
  example: 'stet sessions --project unfiled',
  options: [option('--all', 'every project'), numberOption('--limit <n>', 'how many (50)'), projectOption()],
  async run(run, options) {
    const { table } = await import('../table.ts');
    run.show(await run.call('sessions', options), (found) =>
      found.total
        ? table([
            ['Session', 'Day', 'Project', 'Turns', 'Injected', 'First prompt'].map(dim),
            ...found.sessions.map(({ id, at, project, turns, tokens, title }) => [
              dim(oneLine(shortId(id))),
              day(at),
              oneLine(project),
              turns,
              tokens,
              oneLine(title ?? ''),
            ]),
          ])
        : ['No sessions here. `stet sessions --all` shows every project.'],
    );
  },
});

export const PROJECT_COMMANDS: Registration[] = [projects, sessions];
