/** Reads a query together with each text, which judges better than comparing their vectors and costs far more. */
export interface Reranker {
  /** For each text, the log-odds that it answers the query. */
  score(query: string, texts: string[]): Promise<number[]>;
}
