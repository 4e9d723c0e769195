const MB = 1024 * 1024;

/** The sizes past which an import is refused. docs/import-export.md lists them for users. */
export const IMPORT_LIMITS = {
  notesBytes: 2 * MB,
  recordsBytes: 64 * MB,
  /** For what is read as a stream, and for what a zip expands to. */
  streamBytes: 4096 * MB,
  zipBytes: 512 * MB,
  /** Conversations shrink to about a fifth. */
  zipExpansion: 200,
  recordCharacters: 64 * MB,
} as const;

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / MB).toLocaleString('en')} MB`;
