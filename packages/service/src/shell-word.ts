/** One word for a person's shell. A backslash or a quote goes outside the quotes, where sh and fish read it alike. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/['\\]/g, "'\\$&'")}'`;
}
