export type ErrorCode = 'invalid' | 'not-found' | 'too-large' | 'unavailable' | 'damaged';

/** A failure that the person can act on. Its message says what happened and what to do next. */
export class StetError extends Error {
  override readonly name = 'StetError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
