import type { Intake } from './intake.ts';

/** The start of a file, by which its kind is told. */
export interface Head {
  path: string;
  bytes: Buffer;
  /** The same bytes as UTF-8, or '' if they are not text. */
  text: string;
}

/** One kind of file that Stet can take in. */
export interface Importer {
  name: string;
  recognises(head: Head): boolean;
  mostBytes?: number;
  /** Any folder may hold files that look like these, so they are taken only if named, or from a folder of notes. */
  loose?: boolean;
  run(path: string, intake: Intake): Promise<void>;
}
