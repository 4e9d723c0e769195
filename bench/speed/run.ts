import { availableParallelism, cpus } from 'node:os';
import { prepareModel } from '../../src/models/local/prepare.ts';
import { faultsSince } from '../../src/system/faults.ts';
import { cacheFolder, packageRoot } from '../../src/system/paths.ts';
import { note } from '../report.ts';
import { inScratch, npm } from '../setting.ts';
import { fill } from './fill.ts';
import { Generator } from './generator.ts';
import { cold, disk, idle, importing, memory, operations, type PartOptions, transcript } from './parts.ts';
import { Rig } from './rig.ts';

type Parts = Record<string, (rig: Rig, options: PartOptions) => Promise<void>>;

/** Disk comes before anything is added, and the import last, as it leaves work behind. */
const AT_EACH_SIZE: Parts = { disk, operations, cold, memory, import: importing };
const ON_AN_EMPTY_STORE: Parts = { idle, transcript };

export const SPEED_PARTS: string[] = Object.keys({ ...AT_EACH_SIZE, ...ON_AN_EMPTY_STORE });

export interface SpeedOptions extends Omit<PartOptions, 'size'> {
  only?: string[];
  turns: number[];
}

export async function runSpeed({ only = SPEED_PARTS, turns, ...options }: SpeedOptions): Promise<void> {
  npm(['run', 'build', '--silent'], packageRoot);
  await prepareModel(cacheFolder());
  const generator = new Generator();
  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores, ${process.platform}, Node ${process.version}\n`);

  async function runParts(parts: Parts, size: number): Promise<void> {
    const chosen = Object.entries(parts).filter(([name]) => only.includes(name));
    if (!chosen.length) return;
    await inScratch(async (root) => {
      const rig = new Rig(root, generator);
      await fill(rig, size);
      for (const [name, part] of chosen) {
        note(`Measuring: ${name}`);
        const started = Date.now();
        await part(rig, { ...options, size }).finally(() => rig.stop());
        // A hook that fails answers quickly and says nothing, which would pass for speed.
        const faults = faultsSince(rig.home, started).map(({ where, message }) => `${where}: ${message}`);
        for (const [fault, { length }] of Map.groupBy(faults, String)) console.log(`Fault, ${length}×, in ${fault}\n`);
      }
    });
  }
  for (const size of turns) await runParts(AT_EACH_SIZE, size);
  await runParts(ON_AN_EMPTY_STORE, 0);
}
