/** Pieces that start a secret, or a part of one, and so make a pattern look ahead when they are repeated. */
export const PIECES = [
  ...['a', 'A', '1', 'aA1', ' ', '\n', '\\n', '\t', '-', '_', '.', '/', '+', '=', ':', '"', "'", '@', '<', ')', '; '],
  ...['eyJ', 'eyJaaaaaaaa.', '-eyJ', 'sk-', 'ghp_', '_ghp_', 'glpat-', 'xoxb-', 'AIza-', 'ya29.', 'PMAK-', 'pypi-AgE'],
  ...['SG.', 'npm_', 'hvs.', '123456789:AA', '://', '://a:', 'https://', '?key=', 'hooks.slack.com/services/'],
  ...['Bearer ', 'Cookie: a=', 'sessionid=', 'mysql ', 'curl ', 'curl -u a:', 'redis-cli ', '--token '],
  ...['password', 'password=', 'password="', 'password is ', 'password for a ', 'key ', '_KEY=', '密码', '密码是'],
  ...[
    '-----BEGIN PRIVATE KEY-----',
    '-----BEGIN RSA PRIVATE KEY-----\n',
    'Comment:',
    'AWS_SECRET_ACCESS_KEY',
    '_authToken=',
  ],
  ...['<private ', '<private>', '</private>', 'ops_ey', '"private_key":'],
];

/** Each piece repeated, alone and after each of the others. */
export function* hostileTexts(characters) {
  for (const start of ['', ...PIECES.filter((piece) => piece.length > 3)]) {
    for (const piece of start ? PIECES.filter(({ length }) => length <= 3) : PIECES)
      yield { start, piece, text: `${start}${piece.repeat(characters / piece.length)}é ${'k'.repeat(20)}` };
  }
}
