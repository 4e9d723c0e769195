import { HOOK_DEADLINE_MS, handleHook } from '../clients/hook.ts';
import { LIMITS } from '../limits.ts';
import { recordFault } from '../system/faults.ts';
import { parsedOrNull } from '../system/json.ts';
import { homeFolder } from '../system/paths.ts';
import { WorkerClient } from '../worker/client.ts';

const PAUSE_MS = 20;

/** The payload, as soon as it is whole: a client may never close stdin. */
function payloadOnStdin(): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const decoder = new TextDecoder();
    let text = '';
    let bytes = 0;
    let pause: NodeJS.Timeout | undefined;
    const look = (): void => {
      const payload = parsedOrNull(text);
      if (payload) resolve(payload);
    };
    process.stdin.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > LIMITS.hookPayloadBytes)
        return reject(new Error(`the payload is over ${LIMITS.hookPayloadBytes} bytes`));
      const more = decoder.decode(chunk, { stream: true });
      text += more;
      if (!more.trimEnd().endsWith('}')) return;
      clearTimeout(pause);
      // To parse a long payload again after each such chunk could take quadratic time.
      if (bytes === chunk.length) look();
      else pause = setTimeout(look, PAUSE_MS);
    });
    process.stdin.on('end', () => resolve(parsedOrNull(text))).on('error', reject);
  });
}

/** `stet hook`. It exits 0 within its deadline whatever happens, since any other end can block the person's prompt. */
export async function runHook(): Promise<void> {
  const home = homeFolder();
  function giveUp(error: unknown): never {
    recordFault(home, 'hook', error);
    process.exit(0);
  }
  process.on('uncaughtException', giveUp).on('unhandledRejection', giveUp);
  setTimeout(() => giveUp(`no answer within ${HOOK_DEADLINE_MS} ms`), HOOK_DEADLINE_MS);
  const output = await handleHook(await payloadOnStdin().catch(giveUp), {
    home,
    env: process.env,
    worker: new WorkerClient(home),
  });
  if (!output) process.exit(0);
  process.stdout.write(`${output}\n`, () => process.exit(0));
}
