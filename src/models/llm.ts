/** A language model that answers one request with text. It throws if there is no usable answer. */
export interface Llm {
  complete(request: { system: string; input: string; schema: object }): Promise<string>;
}

/** Which model reads: `claude`, `anthropic`, or the base URL of an OpenAI-compatible API. */
export interface LlmChoice {
  llm: string;
  model?: string;
  apiKey?: string;
}

/** A local model may need this long. */
export const LLM_TIMEOUT_MS = 600_000;

export async function llmFor(choice: LlmChoice): Promise<Llm> {
  return choice.llm === 'claude'
    ? (await import('./llm-claude.ts')).claudeCode(choice)
    : (await import('./llm-api.ts')).overApi(choice);
}
