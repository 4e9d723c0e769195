declare const STET_BUILD: { version: string; time: number } | undefined;

/** Set by the bundler. Of two builds that share a store, the later one runs the worker. */
export const build: { version: string; time: number } =
  typeof STET_BUILD === 'undefined' ? { version: 'source', time: 0 } : STET_BUILD;
