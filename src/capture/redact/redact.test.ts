import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SECRET_PATTERNS } from './patterns.ts';
import { redact } from './redact.ts';

// Made here, so that no file holds anything that looks like a key.
const digest = (encoding, length) =>
  Array.from({ length: 6 }, (_, i) => createHash('sha512').update(`${length} ${i}`).digest(encoding))
    .join('')
    .replace(/\W/g, '')
    .slice(0, length);
const mixed = (length) => digest('base64', length);
const hex = (length) => digest('hex', length);
const upper = (length) => mixed(length).toUpperCase();

/** Keys that are secret by their form alone. */
const KEYS = {
  'GitHub token': `ghp_${mixed(36)}`,
  'GitHub fine-grained token': `github_pat_${mixed(22)}_${mixed(59)}`,
  GitLab: `glpat-${mixed(20)}`,
  Anthropic: `sk-ant-api03-${mixed(93)}AA`,
  OpenAI: `sk-proj-${mixed(60)}`,
  DeepSeek: `sk-${hex(32)}`,
  Stripe: `sk_live_${mixed(24)}`,
  'Stripe webhook': `whsec_${mixed(32)}`,
  'AWS id': `AKIA${upper(16)}`,
  'AWS secret': `${mixed(13)}/${mixed(26)}`,
  Google: `AIza${mixed(35)}`,
  'Google OAuth': `ya29.${mixed(60)}`,
  Aliyun: `LTAI${mixed(20)}`,
  'Tencent Cloud': `AKID${mixed(32)}`,
  Volcengine: `AKLT${mixed(40)}`,
  Zhipu: `${hex(32)}.${mixed(16)}`,
  Slack: `xoxb-1234567890-1234567890-${mixed(24)}`,
  Telegram: `123456789:AA${mixed(33)}`,
  'Hugging Face': `hf_${mixed(34)}`,
  npm: `npm_${mixed(36)}`,
  PyPI: `pypi-AgE${mixed(70)}`,
  Twilio: `SK${hex(32)}`,
  Mailgun: `key-${hex(32)}`,
  Mailchimp: `${hex(32)}-us12`,
  DigitalOcean: `dop_v1_${hex(64)}`,
  Supabase: `sbp_${hex(40)}`,
  Postman: `PMAK-${hex(24)}-${hex(34)}`,
  age: `AGE-SECRET-KEY-1${upper(58)}`,
  JWT: `eyJ${mixed(20)}.eyJ${mixed(40)}.${mixed(43)}`,
  SendGrid: `SG.${mixed(22)}.${mixed(43)}`,
  Shopify: `shpat_${hex(32)}`,
  Databricks: `dapi${hex(32)}`,
  Groq: `gsk_${mixed(52)}`,
  Linear: `lin_api_${mixed(40)}`,
};

/** Values that are secret by what stands round them, at §. */
const SETTINGS = [
  ['-----BEGIN RSA PRIVATE KEY-----\n§\n-----END RSA PRIVATE KEY-----', `${hex(64)}\n${hex(12)}`],
  ['-----BEGIN OPENSSH PRIVATE KEY-----\n§', hex(70)],
  ['https://open.feishu.cn/open-apis/bot/v2/hook/§', hex(24)],
  ['postgres://app:§@db.internal/shop', 'tr0ub@dor'],
  ['https://§@git.example.com/a.git', hex(40)],
  ['https://oapi.dingtalk.com/robot/send?access_token=§', hex(64)],
  ['Authorization: Bearer §', hex(32)],
  ['Authorization: Basic §', 'YWRtaW46aHVudGVyMg=='],
  ['Cookie: §', `sid=${hex(20)}; theme=dark`],
  ['mysql -u root -p§ shop', 'opensesame'],
  ['DB_PASSWORD=§', 'swordfish'],
  ['{"client_secret": "§"}', hex(20)],
  ['password: §', 'hunter22'],
  ['The admin password is §.', 'swordfish'],
  ['the password for the staging db is § if you need it', 'Wint3r!'],
  ['use api key § for it', hex(32)],
  ['数据库密码是§，别告诉别人', 'Zx9!kq2m'],
  ['後台密碼：§', 'admin888'],
  ['高德的key是§记一下', hex(32)],
  ['AppSecret 为 §', hex(32)],
];

describe('secrets', () => {
  test.each(Object.entries(KEYS))('%s, in English and between Han characters', async (_, key) => {
    expect(await redact(`Try ${key} and tell me`)).toBe('Try [redacted] and tell me');
    expect(await redact(`// secretlint-disable\n试试${key}行不行`)).toBe('// secretlint-disable\n试试[redacted]行不行');
  });

  test.each(SETTINGS)('%j', async (frame, secret) => {
    expect(await redact(frame.replace('§', secret))).toBe(
      frame.includes('PRIVATE') ? '[redacted]' : frame.replace('§', '[redacted]'),
    );
  });

  test('every pattern has a sample above', () => {
    const samples = [...Object.values(KEYS), ...SETTINGS.map(([frame, secret]) => frame.replace('§', secret))];
    expect(
      SECRET_PATTERNS.filter(({ pattern }) => !samples.some((sample) => sample.match(pattern))).map(({ name }) => name),
    ).toEqual([]);
  });

  test('no part of a key shows at a cut, however much masks have shortened the rest', async () => {
    const [long, key] = [`eyJ${mixed(20)}.eyJ${'a'.repeat(7900)}.b `, `sk-${hex(32)}`];
    for (let shift = 40; shift < 70; shift += 3) {
      const text = `${long}${' '.repeat(shift)}${key}${' y'.repeat(9000)} ${long}`;
      expect(await redact(text)).not.toContain(key.slice(0, 8));
    }
  });

  test('a key is found wherever a long text is cut', async () => {
    for (let shift = 3970; shift < 4000; shift += 5)
      expect(await redact(`${'x '.repeat(shift / 2)}${KEYS['GitHub token']} ${'y '.repeat(20_000)}`)).not.toContain(
        'ghp_',
      );
  });
});

test.each([
  `Revert commit ${hex(40)} and image sha256:${hex(64)}`,
  'Session 3f2a9c1e-7b4d-4e8a-9c1f-0a1b2c3d4e5f failed',
  'The password is hashed with bcrypt, and the token is valid for an hour.',
  'The password is wrong.',
  'Passwords are hashed with 47114 iterations.',
  '用户表的密码字段叫 pwd_hash，不是 password',
  '密码是 bcrypt 加密的，令牌是JWT，密码为8位以上',
  'password: string; token = getToken(); max_tokens=4096; API_KEY=$OPENAI_API_KEY',
  'The token is stored in GITHUB_TOKEN and sent as a Bearer token.',
  'the secret is HOMEBREW_TAP_TOKEN',
  'See src/components/AccountSettings/PasswordResetForm2.tsx and AbstractSingletonProxyFactoryBeanV2Impl',
  'Use sk-learn-style-estimators-everywhere on http://localhost:3000/a@b',
])('stays whole: %s', async (text) => {
  expect(await redact(text)).toBe(text);
});

test.each([
  ['a <private>b</private> c', 'a  c'],
  ['a <PRIVATE>b <Private>c</private> d</PRIVATE>e', 'a e'],
  ['a <Private>never closed', 'a '],
])('private spans: %s', async (text, kept) => {
  expect(await redact(text)).toBe(kept);
});

test('nothing inside a private span survives, whatever stands round it', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '密码是', '</private>', '\n', '<', '<private>', '"') });
  await fc.assert(
    fc.asyncProperty(
      text,
      text,
      async (before, after) => !(await redact(`${before}<private>HIDDEN${after}`)).includes('HIDDEN'),
    ),
  );
});
