import { setImmediate } from 'node:timers/promises';
import { StetError } from '../../system/errors.ts';
import { EXPORT_VERSION, ExportLine, type Read } from './export-format.ts';
import type { Importer } from './importer.ts';
import { checked, firstRecords, recordsAt } from './json.ts';
import { IMPORT_LIMITS } from './limits.ts';
import { Restoration } from './restoration.ts';

const LINES_A_STEP = 200;

export const stetExport: Importer = {
  name: "Stet's export",
  mostBytes: IMPORT_LIMITS.streamBytes,
  // Lines picked out of an export have no header, and must not be taken for plain records.
  recognises: (head) =>
    firstRecords(head).some(
      (record) =>
        record.kind === 'stet-export' ||
        ('kind' in record && ['active_days', 'read_in_part', 'quotable', 'exchanges'].some((name) => name in record)),
    ),
  async run(path, intake) {
    const restoration = new Restoration(intake);
    let batch: Read[] = [];
    let unfinished = false;
    async function flush(): Promise<void> {
      if (batch.length) await restoration.add(batch);
      batch = [];
      await setImmediate();
    }

    for (const record of recordsAt(path)) {
      const line = checked(ExportLine, record, intake.reject);
      if (!line) continue;
      if (line.kind === 'stet-export' && line.version > EXPORT_VERSION)
        throw new StetError(
          'invalid',
          `It has format ${line.version}, and this Stet reads up to format ${EXPORT_VERSION}. Upgrade Stet.`,
        );
      if (line.kind === 'stet-export' || line.kind === 'end') unfinished = line.kind !== 'end';
      else {
        if (batch.length === LINES_A_STEP || (batch.length && batch[0]!.kind !== line.kind)) await flush();
        batch.push(line);
      }
    }
    await flush();
    if (unfinished) intake.warn('the export is cut short: its last line is missing. What it holds was read');
  },
};
