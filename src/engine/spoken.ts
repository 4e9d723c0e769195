/** A message's content, as the Messages API and those like it write it. */
export type Content = string | readonly { type: string; text?: string }[];

/** What was said. Tool calls and results, thinking, images and documents are not. */
export function spokenIn(content: Content): string {
  if (typeof content === 'string') return content;
  return content.flatMap(({ type, text }) => (type === 'text' && text ? [text] : [])).join('\n\n');
}
