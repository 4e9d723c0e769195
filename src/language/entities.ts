const FILE =
  /(?<![\w./@-])(?:[\w.@-]{1,80}\/){0,12}[\w@-][\w.@-]{0,80}\.(?:[jt]sx?|[mc][jt]s|py|go|rs|java|kt|swift|rb|php|cs|cpp|c|h|vue|svelte|dart|sql|sh|ps1|md|json|ya?ml|toml|ini|conf|cfg|xml|csv|css|scss|html|tf|proto|txt|tex|bib|R|ipynb|gradle|env)(?![\w/])/g;
const ERROR_CODE = /\b(?:E[A-Z]{4,14}|[A-Z]{1,5}-?\d{3,6}|[A-Z][A-Za-z]{2,50}(?:Error|Exception))\b/g;
const QUOTED = /`([\w@][\w@./:-]{2,59})(?:\(\))?`/g;
const IDENTIFIER =
  /(?<![\w./@-])(?:@[\w-]{1,40}\/[\w-]{1,40}|[A-Za-z][A-Za-z\d]{0,30}(?:_[A-Za-z\d]{1,30}){1,8}|[A-Za-z][a-z\d]{1,30}(?:[A-Z][a-z\d]{1,30}){1,8})(?![\w/]|\.\w)/g;
const NUMBER =
  /(?<![\w.])\d+(?:[.,:]\d+)*|(?<![第这那哪每同统唯])[二两三四五六七八九十百千][零一二两三四五六七八九十百千万]*(?=[个天次条分秒小周月年点位张份块元倍成])|\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|fifty|sixty|ninety|hundred)\b/g;

export const filesIn = (text: string): string[] => [...new Set(text.match(FILE))];

/** The files, error codes, packages and identifiers that a text names, most telling first. */
export function entitiesIn(text: string): string[] {
  const quoted = [...text.matchAll(QUOTED)].map((match) => match[1]!);
  return [
    ...new Set([...filesIn(text), ...(text.match(ERROR_CODE) ?? []), ...quoted, ...(text.match(IDENTIFIER) ?? [])]),
  ];
}

export const numbersIn = (text: string): string[] => [...new Set(text.match(NUMBER))];
