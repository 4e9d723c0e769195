import { readFileSync } from 'node:fs';
import license from 'rollup-plugin-license';
import { defineConfig } from 'tsdown';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

// All but the two packages with binary parts are bundled, since finding and parsing their files is most of a start.
export default defineConfig({
  entry: {
    index: 'src/index.ts',
    stet: 'src/entries/stet.ts',
    worker: 'src/entries/worker.ts',
    inference: 'src/entries/inference.ts',
  },
  // Not dist/ui, which Vite builds.
  clean: ['dist/*.*'],
  platform: 'node',
  target: 'node20',
  fixedExtension: false,
  dts: { entry: 'src/index.ts' },
  logLevel: 'warn',
  deps: { onlyBundle: false },
  // Its CommonJS build loads its own parts in a way that no bundler can follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  define: { STET_BUILD: JSON.stringify({ version, time: Date.now() }) },
  plugins: [license({ thirdParty: { output: 'dist/THIRD-PARTY-LICENSES.txt' } })],
});
