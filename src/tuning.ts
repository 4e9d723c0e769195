import type { MemoryType } from './records.ts';

// Every tuned number, with how it was chosen. The fitted models are in weights/.
// "Tuned" means by trial on the data that docs/benchmarks.md names; "set" means by reasoning alone.

export const EMBEDDING = {
  /** Set for speed: inference time is linear in tokens, and the rest of a long prompt goes to keyword search. */
  promptTokens: 64,
  searchTokens: 128,
  memoryTokens: 96,
  situationTokens: 160,
  /** A long turn is embedded in pieces of whole sentences. Tuned. */
  pieceTokens: 110,
  piecesATurn: 4,
} as const;

export const JUDGE = {
  /** Below this, an exchange's best sentence is not worth an embedding. Set. */
  sentenceFloor: 0.03,
  /** Nor is a draft below this belief by words alone. Tuned. */
  wordsFloor: 0.2,
  /** A sentence joins the best one if it is this likely to last, relative to it. Tuned. */
  companionShare: 0.45,
  valueShare: 0.1,
  /** The belief that a sentence of the person's needs to make a second memory of one exchange. Tuned. */
  secondSentence: 0.6,
  /** A clause at either end is dropped below this. Tuned. */
  clauseFloor: 0.25,
  /** The weight of the best sentence's log-odds beside those of the whole exchange. Tuned. */
  sentenceWeight: 0.5,
  sentenceWeightInReports: 0.1,
  /** On the log of how many times longer than brief the prompt is. Tuned. */
  ramblingPenalty: 0.7,
  /** The combined belief at which a draft is kept. Tuned. */
  keep: 0.53,
  /** On the log-odds. Tuned, but for `policy` and `solved`, which are set so that a plain statement is kept. */
  bonus: {
    /** The reply is a long report, where both classifiers score low. */
    report: 1.4,
    accepted: 1,
    policy: 1.5,
    rule: 0.5,
    /** The draft names a file or an identifier. */
    naming: 0.5,
    /** A command failed, and the reply names its cause and its fix. */
    solved: 3.5,
  },
  /** From here up to `keep`, a draft is kept only if it changes or repeats something said before. Tuned. */
  tentative: 0.15,
  /** The cosine at which two prompts in different sessions count as the same thing said again. Set. */
  saidAgain: 0.8,
  /** The share of a memory's terms that a reply must repeat to be its echo. Set. */
  echo: 0.5,
  /** A longer sentence cannot be a short memory, and a longer reply is a report of work done. Set. */
  longestSentenceTokens: 90,
  briefReplyTokens: 130,
  briefPromptTokens: 60,
  memoryTokens: 85,
  situationTokens: 220,
} as const;

export const RECONCILE = {
  neighbours: 6,
  /** The belief needed to retire a memory. Facts are strict, preferences loose; two pitfalls seldom contradict. Tuned. */
  supersede: { fact: 0.42, decision: 0.4, pitfall: 0.52, preference: 0.4 } satisfies Record<MemoryType, number>,
  /** The belief needed to take a statement for a restatement. Set high, since a merge drops its words. */
  reinforce: { fact: 0.75, decision: 0.75, pitfall: 0.75, preference: 0.65 } satisfies Record<MemoryType, number>,
  /** From here up to `supersede`, both stay and the pair goes to review. Tuned. */
  doubt: 0.17,
  /** On the belief in a shared subject: a loud announcement must not make up for a doubtful one. Tuned. */
  subjectPower: 2,
  /** On the log-odds of a new value, for saying that something has changed, or in conversation for not saying so. Tuned. */
  announcement: 1,
  /** The least belief in a change of value that leaves no room for doubt. Set. */
  plainSwap: 0.9,
  /** A draft that the judge doubts needs this much more belief to retire a memory. Set. */
  tentativeMargin: 0.15,
  /** Unless it tells of a change, such a draft is compared only if it shares this much of its rare words with a memory. Set. */
  touching: 0.3,
  /** The cosine at which two memories are linked, and how many links a new memory gets at most. Set. */
  linkSimilarity: 0.5,
  links: 4,
} as const;

export const DECAY = {
  /** In days on which the project was worked on. Set: a year of work is about 200. */
  halfLife: { fact: 1000, decision: 300, pitfall: 120, preference: Infinity } satisfies Record<MemoryType, number>,
  provisionalHalfLife: 10,
  unconfirmedHalfLife: 40,
  /** Two half-lives. */
  archiveBelow: 0.25,
  /** How long the injection log is kept, in calendar days. */
  logDays: 90,
} as const;

export const BM25 = { k1: 1.2, b: 0.6 } as const;

/** How far each depth looks. `postings` bounds the keyword index's work: the rarest terms are used until it is spent. */
export const DEPTH = {
  promptMemories: { candidates: 20, postings: 2500 },
  promptTurns: { candidates: 6, postings: 1200 },
  search: { candidates: 80, postings: 30_000 },
} as const;

export const GATE = {
  /** The belief that a prompt needs memory, below which nothing is said. Tuned. */
  need: 0.48,
  /** The least share of the ranker's belief that earns an item its tokens. Tuned. */
  share: 0.012,
  /** A quote is dropped if a memory or a later turn is this near to it. Tuned. */
  covered: 0.55,
  /** How far an item must stand out from the project's ordinary turns, and what its keywords add to that. Tuned. */
  salience: 1.6,
  keywordSalience: 1,
  /** What is added for a source longer than this, at most, and for a quote. Tuned. */
  focusedTokens: 45,
  sprawlSalience: 1.3,
  quoteSalience: 0.6,
  /** A prompt needs memory, whatever the gate says, if its best item has this share of its rare words, or this cosine. Set. */
  plainOverlap: 0.6,
  plainSimilarity: 0.68,
  /** A turn is quoted only from among this many best items, and only if it may last or has this share of the prompt's rare words. Tuned. */
  quotesAmong: 12,
  leastWorth: 0.08,
  answerOverlap: 0.5,
  /** An item is withheld if one of this many best is later, announces a change, and is this near to it. Tuned. */
  overtakers: 4,
  overtaken: 0.3,
  /** That one's score may be this far below its own. Tuned. */
  overtakerGap: 4,
  /** For a failed command: the share of the error's rare words that a pitfall must have, or else the cosine. Set. */
  errorOverlap: 0.5,
  errorSimilarity: 0.72,
  /** The share of its gap to the best memory that a memory linked to it makes up. Tuned. */
  linkPull: 0.3,
  /** Added to the ranker's log-odds. Set, as the training set has no links, files or ages. */
  fileBonus: 1,
  /** For a quote, on the log of the judge's belief in it. Tuned, since the judge is too sure of its own training set. */
  quoteWorth: 0.8,
  quoteBonus: 3,
  unconfirmedPenalty: 0.3,
  coldPenalty: 1.5,
} as const;

/** The weights of an explicit search. Tuned on LoCoMo and LifeBench. */
export const SEARCH = {
  /** A text's own words and meaning. */
  keyword: 0.35,
  coverage: 0.5,
  vector: 0.4,
  /** Meaning again, so far as no text has the query's words, as across languages. Set. */
  vectorAlone: 3,
  /** The turns round it, and how much of the query they hold between them. */
  previous: 0.15,
  next: 0.3,
  secondPrevious: 0.15,
  answersQuestion: 0.6,
  passageCoverage: 1.05,
  /** How much of the query its session holds, and how many good matches lie in the days round it. */
  sessionCoverage: 0.7,
  episode: 0.75,
  inPeriod: 0.3,
  nearPeriod: 0.95,
  /** What kind of turn it is, and whether its first words, a name or a title, are asked for. */
  size: 0.1,
  long: -0.5,
  opening: 0.7,
  isQuestion: -0.17,
  tellsOfEvent: 0.2,
  likeFirstResults: 0.5,
  wordsOfFirstResults: 0.5,
} as const;

/** How the measures above are taken. Tuned on the same sets. */
export const SEARCH_SHAPE = {
  /** How much of the candidates' mean vector is taken off each. */
  centring: 0.7,
  keywordShare: 0.5,
  /** The share of the query's words that some text must have for them to be trusted. */
  enoughWords: 0.2,
  /** The best this many turns bring in the turns round them, and the first few stand for what is wanted. */
  seeds: 25,
  firstResults: 4,
  tellingWords: 25,
  /** People tell of things a few days after, and plan them a few days before. */
  nearDays: 4,
  episodeDays: 1.5,
} as const;

export const BUDGET = {
  brief: { tokens: 500, items: 10 },
  prompt: { tokens: 500, items: 8 },
  resume: { tokens: 500, items: 10 },
  failure: { tokens: 200, items: 2 },
  /** A prompt's lesser items stop here, so that the usual injection stays well under its budget. Tuned. */
  usualPromptTokens: 290,
  quoteTokens: 60,
  itemTokens: 150,
} as const;

export const READER = {
  /** A call reads at least this many exchanges, unless they have waited `patienceMs`. */
  fewestExchanges: 15,
  mostExchanges: 30,
  patienceMs: 30 * 60_000,
  promptTokens: 260,
  replyTokens: 440,
  knownMemories: 30,
  /** The wait after a failure, doubled each time up to `longestBackoffMs`. */
  backoffMs: 60_000,
  longestBackoffMs: 6 * 3_600_000,
} as const;

/** How memories and turns share one list of results. Set. */
export const SEARCH_ORDER = {
  /** A memory has no neighbours or session to add to its score, and should lead the turn that it came from. */
  memoryScale: 4.5,
  intent: 0.3,
  unconfirmed: 0.3,
  cold: 0.8,
  stale: 2,
} as const;

/** L2 penalties for fitting. Tuned in steps of three. */
export const PENALTIES = {
  sentence: { values: 1, words: 0.3, vectors: 1 },
  lasting: { values: 1, words: 0.3, vectors: 0.5 },
  pair: { values: 1, words: 0.5, vectors: 1 },
  rank: { values: 3, words: 1, vectors: 1 },
  need: { values: 1, words: 0.5, vectors: 0.7 },
} as const;

/** The reranker's part in a search: how many hits it reads, and what a unit of its log-odds adds. Tuned on LoCoMo. */
export const RERANK = { hits: 25, weight: 0.2 } as const;
