import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { APICallError, generateText, type LanguageModel } from 'ai';
import { StetError } from '../system/errors.ts';
import { networkReason, patientFetch } from '../system/network.ts';
import { LLM_TIMEOUT_MS, type Llm, type LlmChoice } from './llm.ts';

const HAIKU = 'claude-haiku-5-5';
const MOST_OUTPUT_TOKENS = 6000;

function modelOf({ llm, model, apiKey }: LlmChoice): LanguageModel {
  const fetch = patientFetch(LLM_TIMEOUT_MS);
  if (llm !== 'anthropic')
    return createOpenAICompatible({ name: 'reader', baseURL: llm, apiKey, fetch })(model ?? 'default');
  // Claude Code and Anthropic's SDK take this variable without the version; this library wants it with.
  const base = (process.env.ANTHROPIC_BASE_URL || 'https://api.anthropic.com').replace(/(?:\/v1)?\/*$/, '/v1');
  return createAnthropic({ apiKey, baseURL: base, fetch })(model ?? HAIKU);
}

/** The Anthropic API or an OpenAI-compatible one, with plain text in and out, which every server can do. */
export function overApi(choice: LlmChoice): Llm {
  const model = modelOf(choice);
  return {
    async complete({ system, input }) {
      try {
        const abortSignal = AbortSignal.timeout(LLM_TIMEOUT_MS);
        return (
          await generateText({
            model,
            system,
            prompt: input,
            maxRetries: 0,
            maxOutputTokens: MOST_OUTPUT_TOKENS,
            abortSignal,
          })
        ).text;
      } catch (error) {
        const status = APICallError.isInstance(error) && error.statusCode ? `HTTP ${error.statusCode}, ` : '';
        throw new StetError(
          'unavailable',
          `The reader's model did not answer: ${status}${networkReason(error).slice(0, 160)}`,
          { cause: error },
        );
      }
    },
  };
}
