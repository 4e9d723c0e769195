declare module 'opencc-js/dict/TSCharacters' {
  /** Entries of `from to`, joined by `|`. */
  const table: string;
  export default table;
}
