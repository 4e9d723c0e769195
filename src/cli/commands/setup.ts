import type { BackupOptions } from '../backup.ts';
import { command, numberOption, option, type Registration, yesOption } from '../command.ts';
import type { SetupOptions } from '../setup.ts';

// These load much that no other command needs, so each is imported when it is run.

const setup = command<SetupOptions>({
  usage: 'setup',
  summary: 'fetch the model, connect Claude Code, and import your transcripts; safe to repeat',
  example: 'HF_ENDPOINT=https://hf-mirror.com stet setup',
  options: [
    yesOption(),
    option('--clients <names...>', 'connect only these: claude-code, claude-desktop, gemini, codex, cursor'),
    option('--no-claude-mem', "do not import claude-mem's database"),
    option(
      '--llm <reader>',
      'turn the reader on: claude, anthropic, or the base URL of an OpenAI-compatible API; or off',
    ),
    option('--llm-model <name>', "the reader's model"),
    option('--model-dir <folder>', "take the embedding model's files from here, not from the network"),
    option('--embed-url <url>', 'embed through this OpenAI-compatible endpoint; "local" goes back to the default'),
    option('--embed-model <name>', "that endpoint's model"),
    numberOption('--embed-dimensions <n>', 'how many dimensions it must return'),
  ],
  run: async (run, options) => (await import('../setup.ts')).setup(run, options),
});

const uninstall = command<{ yes?: boolean }>({
  usage: 'uninstall',
  summary: 'undo set-up; your memories stay',
  example: 'stet uninstall --yes',
  options: [yesOption()],
  run: async (run, { yes }) => (await import('../setup.ts')).uninstall(run, yes),
});

const doctor = command<{ fix?: boolean }>({
  usage: 'doctor',
  summary: 'check the installation, and show what hooks have swallowed',
  example: 'stet doctor --fix',
  options: [option('--fix', 'repair a damaged store, rebuild a wrong index, fetch a missing or damaged model')],
  run: async (run, { fix }) => (await import('../doctor.ts')).doctor(run, Boolean(fix)),
});

const backup = command<BackupOptions>({
  usage: 'backup [file]',
  summary: 'copy the store among its backups or to a new file; --restore is the way back',
  example: 'stet backup ~/stet-copy.db\n  stet backup --restore ~/stet-copy.db',
  options: [
    option('--list', 'list the backups, latest first').conflicts('restore'),
    option('--restore', 'replace the store with the file, or with the latest backup; what is forgotten stays so'),
    yesOption(),
  ],
  run: async (run, options, file?: string) => (await import('../backup.ts')).backup(run, options, file),
});

export const SETUP_COMMANDS: Registration[] = [setup, uninstall, doctor, backup];
