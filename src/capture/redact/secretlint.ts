import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Range } from './patterns.ts';

// Left on, the profiler keeps every mark for the life of the process.
secretLintProfiler.setEnabled(false);

const config = {
  rules: rules
    // One filter lets a comment in the text switch the scan off. The other two repeat our patterns, slowly.
    .filter(({ meta }) => !/filter-comments|basicauth|connection-string/.test(meta.id))
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
};

export async function vendorKeyRanges(text: string): Promise<Range[]> {
  // Its rules want a word boundary, which a Han character is not. Blanking keeps the offsets.
  const content = text.replace(/[^\t\n\r -~]/g, ' ');
  const { messages } = await lintSource({
    source: { content, filePath: 'turn.txt', ext: '.txt', contentType: 'text' },
    options: { config, noPhysicFilePath: true },
  });
  return messages.map(({ range }) => [range[0], range[1]]);
}
