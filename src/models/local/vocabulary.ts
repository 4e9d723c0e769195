interface TokenizerFile {
  pre_tokenizer: { pretokenizers: [{ pattern: { Regex: string } }] };
  model: { vocab: Record<string, number> };
}

/** Rewrites a byte-level tokenizer.json for tiktoken: the split pattern on the first line, then its table of ranks. */
export function writeVocabulary(tokenizerJson: string): string {
  const { pre_tokenizer, model }: TokenizerFile = JSON.parse(tokenizerJson);
  const byteOf = byteAlphabet();
  const ranks = Object.entries(model.vocab).map(
    ([token, id]) => `${Buffer.from([...token].map((letter) => byteOf.get(letter)!)).toString('base64')} ${id}`,
  );
  return [pre_tokenizer.pretokenizers[0].pattern.Regex, ...ranks].join('\n');
}

/** Byte-level BPE spells printable bytes as themselves, and the others as the code points from 256 up. */
function byteAlphabet(): Map<string, number> {
  const alphabet = new Map<string, number>();
  let spare = 256;
  for (let byte = 0; byte < 256; byte++) {
    const printable = (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
    alphabet.set(String.fromCodePoint(printable ? byte : spare++), byte);
  }
  return alphabet;
}
