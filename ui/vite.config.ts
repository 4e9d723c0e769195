import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  build: {
    outDir: '../dist/ui',
    emptyOutDir: true,
    license: { fileName: 'THIRD-PARTY-LICENSES.md' },
    // It is served from the same machine.
    chunkSizeWarningLimit: 1000,
    // "use client" means nothing without a React server.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
