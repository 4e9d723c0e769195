/** The turns of phrase that Stet listens for. Each language gives a pattern for every one. */
export interface Cues {
  /** An order to remember what follows. It starts a sentence or a clause. */
  remember: RegExp;
  /** An order to remember what was just said, ending the sentence. */
  rememberThat: RegExp;
  /** It holds for all of the person's work. */
  everywhere: RegExp;
  /** A standing rule. */
  standing: RegExp;
  /** A rule or a decision, stated outright as the person's or the project's own. */
  policy: RegExp;
  hedge: RegExp;
  /** It holds for now only. */
  provisional: RegExp;
  /** Something may no longer be as it was. */
  change: RegExp;
  /** It plainly is not: a word of replacing, reversing, raising or lowering. */
  overturn: RegExp;
  /** It refers to how things were. */
  former: RegExp;
  /** One more case beside a known one. */
  addition: RegExp;
  negation: RegExp;
  /** A sign that a person is speaking, which a pasted report or log seldom has. */
  voice: RegExp;
  /** A request to do the next piece of work. */
  errand: RegExp;
  question: RegExp;
  why: RegExp;
  hypothetical: RegExp;
  cause: RegExp;
  fix: RegExp;
  /** A cause, named outright as the cause. */
  diagnosis: RegExp;
  /** A report that something does not work. */
  complaint: RegExp;
  /** The last fix did not hold. */
  stillBroken: RegExp;
  /** A slip that is mended once and for all. */
  slip: RegExp;
  /** A choice among offered options, or a yes to one. */
  choice: RegExp;
  recommendation: RegExp;
  /** The person puts Claude right. */
  correction: RegExp;
  /** Claude says that it will keep to something. */
  acknowledgement: RegExp;
  /** Claude says what it is about to do. */
  narration: RegExp;
  rejection: RegExp;
  undo: RegExp;
  resume: RegExp;
  nextStep: RegExp;
  /** It tells of something at a time: news, or a plan. */
  dated: RegExp;
  /** A whole message that says nothing. */
  pleasantry: RegExp;
  /** Words at the start of a sentence that it reads the same without. */
  filler: RegExp;
  /** A start that leans on the sentence before. */
  backReference: RegExp;
}

export interface Lexicon {
  cues: Cues;
  /** Phrases whose one group is what the speaker has given up or rules out. */
  disowning: RegExp[];
  stopWords: string;
  /** Sets of alternatives that exist side by side, as `name: spellings`. Two statements about different ones are both true. */
  contrasts: Record<string, string>[];
}
