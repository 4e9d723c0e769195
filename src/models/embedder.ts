export interface EmbedOptions {
  /** Read no more than this many tokens of each text. An endpoint may read more. */
  maxTokens?: number;
  /** Someone is waiting: go before background work. */
  urgent?: boolean;
}

/** Turns texts into vectors. Vectors of two `model` names are never compared. */
export interface Embedder {
  readonly model: string;
  embed(texts: string[], options?: EmbedOptions): Promise<Float32Array[]>;
  close?(): Promise<void>;
}
