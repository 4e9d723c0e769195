import type { Context } from '../../context.ts';
import type { ProjectResolver } from '../../projects/resolver.ts';

/** What one file added. */
export interface Imported {
  turns: number;
  memories: number;
  /** Lines or records that could not be read. The rest were kept. */
  skipped: number;
  /** The sessions that it holds, new or not. */
  sessions: string[];
}

export interface ImportJob {
  context: Context;
  resolver: ProjectResolver;
  /** Treat a headless session as any other. */
  attended: boolean;
}

/** One kind of file that Stet can take in. */
export interface Importer {
  name: string;
  /** Tells its files by their first bytes. */
  recognises(head: Buffer, path: string): boolean;
  run(path: string, job: ImportJob): Promise<Imported>;
}
