// Loaded into the processes whose memory is measured, since a process can read its own on every system.
// It is JavaScript because stripping types would itself take memory.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';

const EVERY_MS = 50;

if (isMainThread) {
  const path = join(process.env.STET_BENCH_GAUGES, String(process.pid));
  setInterval(() => {
    const reading = { now: process.memoryUsage.rss(), peak: process.resourceUsage().maxRSS * 1024 };
    appendFileSync(path, `${JSON.stringify(reading)}\n`);
  }, EVERY_MS).unref();
}
