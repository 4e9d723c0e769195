/** The sizes past which input is cut or refused. docs/limits.md lists them for users. */
export const LIMITS = {
  /** A longer turn keeps its start and its end. */
  turnCharacters: 8000,
  errorDigestCharacters: 600,
  memoryCharacters: 2000,
  /** Of a longer prompt or query, recall reads the start and the end. */
  queryCharacters: 4000,
  transcriptLineBytes: 32 * 1024 * 1024,
  transcriptTailBytes: 256 * 1024,
  hookPayloadBytes: 32 * 1024 * 1024,
  requestBytes: 4 * 1024 * 1024,
  tags: 12,
  tagCharacters: 60,
  filesPerSession: 40,
} as const;
