export const MASK = '[redacted]';

export interface SecretPattern {
  name: string;
  /** Every quantifier is bounded or starts at an edge, so that a scan takes linear time. */
  pattern: RegExp;
  /** Says whether the match, or its `value` group, is really a secret. */
  accept?: (value: string, match: RegExpExecArray) => boolean;
}

const token = (name: string, source: string): SecretPattern => ({
  name,
  pattern: new RegExp(`(?<![A-Za-z0-9])(?:${source})`, 'gd'),
});

const SECRET_WORD = `pass(?:word|wd|phrase|code)?|pwd|secret|token|credentials?|(?:api|access|secret|private|account|app|auth|client|license|signing|encryption|master|sign)[ _-]?key`;
const SECRET_WORD_ZH = '密码|密碼|口令|密钥|密鑰|秘钥|金鑰|私钥|私鑰|令牌|權杖|凭证|憑證|授权码|授權碼';
const VALUE = String.raw`(?:"(?<value>[^"\n]{3,500})"|'(?<single>[^'\n]{3,500})'|[\x60“‘「"']?(?<bare>[!#-&(-+\--:<-_a-~]{3,2000}))`;
const PLACEHOLDER = /^(?:[$%<{[(*]|x{3,}|\.{3}|your|process\.env|os\.|env[.(]|secrets\.|~?\.{0,2}\/|https?:)/i;
const CODE =
  /^(?:string|str|number|int|bool(?:ean)?|true|false|null|none|nil|undefined|any|await|new|optional.*|varchar.*|text)$|^[\w.]+[([]|^[a-z_]+(?:\.[a-z_]+)+$/i;
const ALGORITHM =
  /^(?:[bs]crypt|argon2\w*|pbkdf2\w*|sha-?\d+|md5|aes[\w-]*|rsa[\w-]*|ed25519|[rhe]s256|base64|utf-?8|jwt|oauth2?|uuid\w*|sm[234]|\d{1,4}(?:-\d{1,4})?|\d+-?(?:bit|byte|char|digit)s?)$/i;
const ORDINARY_WORD =
  /^(?:\w+(?:ed|ing|ly|ble|ive|ent|al|ory|ful|less)|wrong|weak|strong|empty|blank|long|short|valid|invalid|correct|incorrect|null|set|unset|fine|okay|safe|secure|secret|private|public|hidden|unknown|there|here|right|stale|gone|lost|same|unique|random|plaintext|sent|kept|shown|reset|bad|good|new|old|dead|live|ready|what|this|that)$/i;

const bare = (value: string): string => value.replace(/(?<![.)\]}:?])[.)\]}:?]+$/, '');
const isLiteral = (value: string): boolean =>
  !PLACEHOLDER.test(value) && !CODE.test(value) && !ALGORITHM.test(bare(value));
const isVariableName = (value: string): boolean =>
  /^(?:[A-Z]+(?:_[A-Z\d]+)+|[a-z]+(?:[_-][a-z]+)+|[a-z]+(?:[A-Z][a-z]+)+)$/.test(value);
const looksMadeUp = (value: string): boolean =>
  value.length >= 5 && /\d|[!@#$%^&*+=]/.test(value) && !isVariableName(value);

/** Random text changes between capitals, small letters and digits far more often than names and paths do. */
function looksRandom(value: string): boolean {
  const words = value.match(/[A-Z]?[a-z]{3,}/g) ?? [];
  const mixed = [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(value));
  const runs = value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  return (
    mixed &&
    words.join('').length < value.length * 0.45 &&
    runs.length > value.length / 3.2 &&
    !/[\da-f]{8}-[\da-f]{4}-|[\da-f]{24}/i.test(value)
  );
}

function isSaidSecret(value: string, match: RegExpExecArray): boolean {
  if (!isLiteral(value)) return false;
  const after = match.input.slice(match.index + match[0].length, match.index + match[0].length + 6);
  if (/^[`"']?\s?(?:字段|欄位|列|加密|哈希|位|格式|类型|变量|环境|文件|里|裡)/.test(after)) return false;
  if (looksMadeUp(bare(value))) return true;
  const isPassword = /^(?:pass|pwd|密[码碼]|口令)/i.test(match[0]);
  const standsAlone = match.groups?.bare === undefined || value.endsWith('.') || !/^ +[a-z]/i.test(after);
  return isPassword && standsAlone && !ORDINARY_WORD.test(bare(value));
}

function isAssignedSecret(value: string, match: RegExpExecArray): boolean {
  if (!isLiteral(value)) return false;
  const isVariable = /^[A-Z_-]+=/.test(match[0]);
  return isVariable || (match.groups?.bare === undefined && !value.includes(' ')) || isSaidSecret(value, match);
}

/** What secretlint's preset misses, and the commonest of what it has, so that this list also stands alone. */
export const SECRET_PATTERNS: SecretPattern[] = [
  {
    name: 'private key',
    pattern:
      /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\n)+(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]+(?=(?:\s|\\n){1,20}[-=])|(?:Proc-Type|DEK-Info|Version|Comment):.*))*(?:(?:\s|\\n)*-----END [A-Z ]{0,40}-----)?/dg,
  },
  token('JWT', String.raw`(?<![_-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`),
  token('GitHub', String.raw`gh[pousr]_\w{30,}|github_pat_\w{30,}`),
  token('GitLab', String.raw`gl(?:pat|dt|rt|ptt)-[\w.-]{20,}`),
  { ...token('sk- key', String.raw`(?<![_-])sk-[\w-]{20,}`), accept: (value) => /[\dA-Z]/.test(value) },
  token('Stripe', String.raw`[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}`),
  token('AWS id', '(?:AKIA|ASIA)[A-Z0-9]{16}'),
  token('Google', String.raw`AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}`),
  token('Aliyun', 'LTAI[A-Za-z0-9]{12,}'),
  token('Tencent Cloud', 'AKID[A-Za-z0-9]{13,}'),
  token('Volcengine', 'AKLT[A-Za-z0-9]{20,}'),
  token('Zhipu', String.raw`[\da-f]{32}\.[A-Za-z0-9]{16}\b`),
  token('Slack', String.raw`x(?:ox[abeprs]|app)-[\w-]{10,}`),
  token('Telegram', String.raw`(?:bot)?\d{8,10}:AA[\w-]{30,}`),
  token('Hugging Face', 'hf_[A-Za-z0-9]{30,}'),
  token('npm', 'npm_[A-Za-z0-9]{30,}'),
  token('PyPI', String.raw`pypi-AgE[\w-]{30,}`),
  token('Twilio', String.raw`SK[\da-f]{32}`),
  token('Mailgun', String.raw`key-[\da-f]{32}`),
  token('Mailchimp', String.raw`[\da-f]{32}-us\d{1,2}`),
  token('DigitalOcean', String.raw`do[opr]_v1_[\da-f]{64}`),
  token('Supabase', String.raw`sbp_[\da-f]{40}|sb_secret_[\w-]{20,}`),
  token('Postman', String.raw`PMAK-[\da-f-]{40,}`),
  token('age', 'AGE-SECRET-KEY-1[A-Z0-9]{50,}'),
  {
    name: 'webhook',
    pattern:
      /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks|open-apis\/bot\/v2\/hook)\/(?<value>[\w/-]{16,})/dg,
  },
  {
    name: 'URL password',
    pattern: /:\/\/[^\s:/@]{0,100}:(?<value>[^\s/]{1,300})@(?=[\w[])/dg,
    accept: (value) => !/^[$<{*[]/.test(value),
  },
  { name: 'URL user token', pattern: /https?:\/\/(?<value>[\w-]{20,300})@/dg },
  {
    name: 'URL parameter',
    pattern: /[?&](?:key|sig|signature|sign|access_token|X-Amz-Signature)=(?<value>[\w%.+/=-]{16,})/dgi,
  },
  {
    name: 'authorization',
    pattern: /\b(?:Bearer|Authorization["']?: {0,3}["']?(?:Basic|Token)) {1,3}(?<value>[\w.~+/=-]{8,})/dgi,
    accept: (value) => !isVariableName(value) && !/^[A-Z]?[a-z]+\.?$/.test(value),
  },
  {
    name: 'cookie',
    pattern:
      /\b(?:Cookie: {0,3}(?=[\w-]{1,60}=)(?<value>[!-~]+(?:(?<=;) [!-~]+)*)|(?:JSESSIONID|PHPSESSID|sessionid|SESSDATA)=(?<bare>[\w%.-]{12,}))/dgi,
  },
  {
    name: 'command option',
    pattern:
      /(?:\bmysql\w{0,6} [^\n]{0,120}? -p|\bsshpass -p ?|\bredis-cli [^\n]{0,120}?-a |\bcurl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,60}:|--(?:password|token|api-key|secret) )["']?(?<value>[!#-&(-~]{4,200})/dg,
    accept: (value) => isLiteral(value) && !/^-|^(?:flag|option|argument)/.test(value),
  },
  {
    name: 'assignment',
    pattern: new RegExp(String.raw`(?:${SECRET_WORD}|_KEY)["']?[ \t]{0,3}(?::=|=>|[:=：])[ \t]{0,3}${VALUE}`, 'gdi'),
    accept: (value, match) =>
      /^(?:_key|pass\W)/i.test(match[0])
        ? isLiteral(value) && looksMadeUp(value) && value.length >= 8
        : isAssignedSecret(value, match),
  },
  {
    name: 'said in English',
    pattern: new RegExp(
      String.raw`\b(?:${SECRET_WORD})(?: (?:for|of|on|to)(?: [\w.@-]{1,30}){1,4}?)?(?: (?:is|was|has been))?(?: now| still)?(?:(?<= is| was| now| still):?| (?:changed to|set to|to(?= \S*\d))) ${VALUE}`,
      'gdi',
    ),
    accept: isSaidSecret,
  },
  {
    name: 'said in Chinese',
    pattern: new RegExp(
      String.raw`(?:${SECRET_WORD_ZH}|(?:${SECRET_WORD}|key)(?= ?[\u4e00-\u9fff])) ?(?:[就还還都也]?是|[为為]|[改换換设設][成为為]了?|[设設]置[成为為]|用)?[ :：=]{0,3}${VALUE}`,
      'gdi',
    ),
    accept: isSaidSecret,
  },
  {
    name: 'key after its name',
    pattern: new RegExp(String.raw`\b(?:${SECRET_WORD}|key)(?: is)?[ :]{1,2}(?<value>[\w!@#$%^&*+=-]{6,300})`, 'gdi'),
    accept: (value, match) =>
      isLiteral(value) &&
      looksMadeUp(value) &&
      /[a-z]/i.test(value) &&
      (/^passw/i.test(match[0]) || value.length >= 20),
  },
  { name: 'random text', pattern: /(?<![\w+/=-])[\w+/-]{32,}={0,2}/dg, accept: looksRandom },
];

export type Range = [start: number, end: number];

/** A secret has a Latin letter or a digit, and most talk has no sign of one at all. */
const MAY_HOLD_SECRET = new RegExp(
  String.raw`[\w+/-]{16}|://|key|bearer|authoriz|cookie|sess|mysql|redis-cli|curl |${SECRET_WORD}|${SECRET_WORD_ZH}`,
  'i',
);

export function secretRanges(text: string): Range[] {
  if (!MAY_HOLD_SECRET.test(text)) return [];
  return SECRET_PATTERNS.flatMap(({ pattern, accept }) =>
    [...text.matchAll(pattern)].flatMap((match): Range[] => {
      const groups = match.indices?.groups;
      const [start, end] = groups?.value ?? groups?.single ?? groups?.bare ?? match.indices![0]!;
      const value = text.slice(start, end);
      if (value.startsWith(MASK) || (accept && !accept(value, match))) return [];
      return [[start, groups?.bare ? start + value.replace(/\.$/, '').length : end]];
    }),
  );
}

export function masked(text: string, ranges: Range[]): string {
  let result = '';
  let done = 0;
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (start >= done) result += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** The patterns alone, for places that cannot wait for secretlint to load. */
export const maskSecrets = (text: string): string => masked(text, secretRanges(text));
