import { randomUUID } from 'node:crypto';
import type { Message } from '../setting.ts';
import type { Rig } from './rig.ts';
import type { Trial } from './timing.ts';

type Using = (use: (value: string) => Promise<unknown>) => Trial;

/** Ways to give each run a fresh argument, made before the clock starts. */
export function argumentsFor(rig: Rig) {
  const { generator } = rig;
  const using =
    (make: () => string | Promise<string>): Using =>
    (use) =>
    async () => {
      const value = await make();
      return () => use(value);
    };
  // What was forgotten is not saved again, so no two of these are alike.
  const statement = (): string => `${generator.statement()} ${generator.statement()}`;
  const saved = async (): Promise<string> => (await rig.call('remember', { content: statement() })).id;
  const exchange = (): { role: Message['role']; content: string }[] =>
    generator.session(2, Date.now()).map(({ role, text }) => ({ role, content: text }));
  return {
    statement,
    exchange,
    withNothing: using(() => ''),
    withPrompt: using(() => generator.prompt()),
    withStatement: using(statement),
    withMemory: using(saved),
    withArchived: using(async () => (await rig.call('update', { id: await saved(), status: 'archived' })).id),
    withDoubtful: using(async () => (await rig.call('remember', { content: statement(), unconfirmed: true })).id),
    withChange: using(async () => {
      await rig.call('mark', { ids: [await saved()], as: 'archived' });
      return '';
    }),
    withSession: using(async () => (await rig.call('sessions', { limit: 1 })).sessions[0]!.id),
    withUnfiledSession: using(async () => (await rig.call('observe', { turns: exchange() }, {})).session),
    withOtherProject: using(
      async () => (await rig.call('remember', { content: statement() }, { project: randomUUID() })).project,
    ),
    withTurn: using(
      async () => (await rig.call('search', { query: generator.prompt(), source: 'history' })).results[0]!.id,
    ),
    withTranscript: using(() => {
      const transcript = rig.transcript();
      transcript.add(generator.session(2, Date.now()));
      return transcript.path;
    }),
  };
}
