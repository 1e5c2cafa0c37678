import { words } from '../base/spelling';

/**
 * sacctmgr and scontrol take any start of a word that is long enough, and the first word that fits. An entry is `Word:length`,
 * or `Word:length=Other` for another spelling of a word.
 */
export function abbreviations(table: string): (written: string) => string | null {
  const entries = words(table).map((entry) => {
    const [word = '', least = '', meaning = word] = entry.split(/[:=]/);
    return { word: word.toLowerCase(), least: Number(least), meaning };
  });
  return (written) => {
    const start = written.toLowerCase();
    return entries.find(({ word, least }) => start.length >= least && word.startsWith(start))?.meaning ?? null;
  };
}
