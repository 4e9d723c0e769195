import { existsSync } from 'node:fs';
import { embedMemories, embedTurnsStep } from '../capture/embed.ts';
import { ingestTranscript } from '../capture/ingest.ts';
import { judgeStep } from '../capture/judge/judge-session.ts';
import type { LlmChoice } from '../models/llm.ts';
import { Lane } from '../system/lane.ts';
import { readStep } from './reading.ts';
import type { Runtime } from './runtime.ts';
import { upkeep } from './upkeep.ts';

/** A turn with no end event, as after Esc, is taken to be over after this long. */
const LONGEST_TURN_MS = 10 * 60_000;
const MEMORIES_A_STEP = 8;

/**
 * The work that no prompt waits for. All of it is found in the store, so a process killed half way loses none.
 * Each method takes one short step, and says whether there was one to take.
 */
export class Background {
  readonly #runtime: Runtime;
  readonly #lanes = { ingest: new Lane(), embed: new Lane(), read: new Lane() };
  readonly #running = new Map<string, Promise<void>>();
  readonly #stopping = new AbortController();
  readonly #automatic: boolean;
  /** Sessions in the middle of a turn, whose last exchange is not ready to be judged. */
  readonly #speaking = new Map<string, number>();
  /** The reader that each live session has agreed to. */
  readonly #readers = new Map<string, LlmChoice | undefined>();
  #reader: { choice: LlmChoice; asked: boolean } | undefined;
  #woken = false;
  /** While files are being imported the judge waits, so that it meets sessions in the order in which they were held. */
  importing = 0;

  /** Unless `automatic`, steps are taken only when asked for. */
  constructor(runtime: Runtime, automatic: boolean) {
    this.#runtime = runtime;
    this.#automatic = automatic;
  }

  get busy(): boolean {
    return this.#running.size > 0;
  }

  noteSession(session: string, speaking: boolean, reader: LlmChoice | undefined): void {
    if (speaking) this.#speaking.set(session, Date.now());
    else this.#speaking.delete(session);
    this.#readers.set(session, reader);
    if (reader && !this.#reader?.asked) this.#reader = { choice: reader, asked: false };
  }

  askReader(choice: LlmChoice): void {
    this.#reader = { choice, asked: true };
  }

  /** Starts whatever is waiting, and returns at once. */
  wake(): void {
    if (!this.#automatic) return;
    this.#woken = true;
    this.#start('local', async () => {
      while (
        !this.#stopping.signal.aborted &&
        ((await this.ingest()) || (await this.judge()) || (await this.embed()) || this.#takeWoken())
      )
        this.#startReader();
      if (this.#stopping.signal.aborted || this.importing) return;
      await upkeep(this.#runtime, false);
      if (this.#runtime.models.needsFitting)
        this.#start('fitting', () => this.#runtime.models.fit(this.#stopping.signal));
    });
  }

  /** Runs a task beside the others, unless one of its name is running. */
  aside(name: string, task: () => Promise<void>): void {
    if (this.#automatic) this.#start(name, task);
  }

  /** Reads one transcript to its end. */
  ingestOne(path: string, session: string | null): Promise<unknown> {
    const { store, resolver } = this.#runtime;
    return this.#lanes.ingest.run(async () => {
      const reader = this.#readers.get(session ?? '');
      if (existsSync(path)) await ingestTranscript(store, path, { resolver, readable: Boolean(reader) });
    });
  }

  async ingest(): Promise<boolean> {
    const { store, onFault } = this.#runtime;
    const isQuiet = (session: string | null): boolean =>
      Date.now() - (this.#speaking.get(session ?? '') ?? 0) > LONGEST_TURN_MS;
    const source = (await store.sessions.pendingSources()).find(({ session }) => isQuiet(session));
    if (!source) return false;
    // A file that cannot be read must not hold up the others. The session's next event notes it again.
    await this.ingestOne(source.path, source.session).catch((error) => {
      if (!/^E[A-Z]+$/.test(error?.code)) throw error;
      onFault('transcript', error);
    });
    if (isQuiet(source.session)) await store.sessions.setPending(source.path, null, false);
    return true;
  }

  /** Judges `session`, or else the oldest that is behind. */
  async judge(session?: string): Promise<boolean> {
    const runtime = this.#runtime;
    if (!session && this.importing) return false;
    const id = session ?? (await runtime.store.sessions.behind({ name: 'judge' }, 1))[0]?.id;
    if (!id) return false;
    const judged = await runtime.inTurn(() =>
      runtime.withModels(session ? 'urgent' : 'background', (context) => judgeStep(context, id)),
    );
    return judged || !session;
  }

  /** Embeds `session`, or else memories and then the latest turns, which are the likeliest to be wanted. */
  embed(session?: string): Promise<boolean> {
    const runtime = this.#runtime;
    const step = (): Promise<boolean> =>
      runtime.withModels(session ? 'urgent' : 'background', async (context) => {
        const { store, space } = context;
        if (!space || (!session && this.importing)) return false;
        const memories = session
          ? []
          : await store.memories.list({ notEmbeddedBy: space.model }, { limit: MEMORIES_A_STEP });
        await embedMemories(context, memories);
        if (memories.length) return true;
        const behind = session
          ? await store.sessions.get(session)
          : (await store.sessions.behind({ name: 'embed', model: space.model }, 1, true))[0];
        if (!behind?.turn_count || (behind.embedded_by === space.model && behind.embedded >= behind.turn_count))
          return false;
        await embedTurnsStep(context, space, behind);
        return true;
      });
    return session ? step() : this.#lanes.embed.run(step);
  }

  read(): Promise<boolean> {
    return this.#lanes.read.run(async () => {
      const standing = this.#runtime.readerFor({});
      const reader = this.#reader ?? (standing && { choice: standing, asked: false });
      if (!reader || this.importing || this.#stopping.signal.aborted) return false;
      try {
        if (await readStep(this.#runtime, reader.choice, reader.asked)) return true;
      } catch (error) {
        reader.asked = false;
        throw error;
      }
      if (!(await this.#runtime.store.sessions.backlog({ name: 'read' }))) reader.asked = false;
      return false;
    });
  }

  /** Lets the steps under way end. A call to the reader is not waited for: its batch is still unread. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.all([...this.#running].filter(([name]) => name !== 'reader').map(([, task]) => task));
  }

  #takeWoken(): boolean {
    const woken = this.#woken;
    this.#woken = false;
    return woken;
  }

  #startReader(): void {
    this.#start('reader', async () => {
      while (await this.read());
    });
  }

  #start(name: string, task: () => Promise<void>): void {
    if (this.#running.has(name) || this.#stopping.signal.aborted) return;
    const running = task()
      .catch(
        (error) =>
          this.#stopping.signal.aborted ||
          this.#runtime.onFault(name, this.#runtime.store.access.backend.explain(error)),
      )
      .then(() => void this.#running.delete(name));
    this.#running.set(name, running);
  }
}
