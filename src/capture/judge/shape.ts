import { type Cue, cuesIn, says } from '../../language/cues.ts';
import { tokensOf } from '../../language/size.ts';
import { flags } from '../../learning/linear.ts';
import { JUDGE } from '../../tuning.ts';
import { looksLikeError } from '../error-digest.ts';
import type { Exchange } from '../exchange.ts';

/** The shape of an exchange, which says how each of its sentences should be taken. */
export interface Shape {
  /** Something has gone wrong, or the person asks why it has. */
  troubled: boolean;
  /** The person picks one of the options offered, or says yes to a recommendation. */
  accepted: boolean;
  /** The reply is a few sentences, not an agent's report of its work. */
  briefReply: boolean;
  /** The prompt is a line or two, with nothing pasted. */
  briefPrompt: boolean;
  values: Record<string, number | boolean>;
}

const PROMPT_CUES: Cue[] = [
  'standing',
  'question',
  'why',
  'hypothetical',
  'complaint',
  'stillBroken',
  'choice',
  'correction',
  'change',
  'rejection',
  'pleasantry',
  'everywhere',
];
const REPLY_CUES: Cue[] = ['cause', 'fix', 'slip', 'acknowledgement', 'recommendation', 'hedge'];

export const logSize = (text: string): number => Math.log1p(tokensOf(text)) / 3;

export function shapeOf({ prompt, reply, output, failed }: Exchange, previous: Exchange | undefined): Shape {
  const asked = cuesIn(prompt, PROMPT_CUES);
  const answered = cuesIn(reply, REPLY_CUES);
  const offered = previous !== undefined && says(previous.reply, 'recommendation');
  const pastedError = !failed && looksLikeError(output);
  const troubled =
    failed || pastedError || (['complaint', 'stillBroken', 'why'] as const).some((cue) => asked.includes(cue));
  const accepted = offered && asked.includes('choice');
  const values = {
    ...flags('prompt', asked),
    ...flags('reply', answered),
    failed,
    pastedError,
    pasted: !failed && !pastedError && output !== '',
    troubled,
    diagnosed: troubled && answered.includes('cause') && !answered.includes('slip'),
    accepted,
    offered,
    promptSize: logSize(prompt),
    replySize: logSize(reply),
  };
  const briefPrompt = tokensOf(prompt + output) <= JUDGE.briefPromptTokens;
  return { troubled, accepted, briefPrompt, briefReply: tokensOf(reply) <= JUDGE.briefReplyTokens, values };
}
