import { nearestWord, quoted } from '../../base/spelling';
import { CGROUP_KEYS, SLURM_KEYS, type KeySet } from '../../syntax/config/keys';
import { MOST_PAIRS, subjectOf, type Pair, type Statement } from '../../syntax/config/statements';
import { insertAt, removePair, replaceText } from '../../syntax/config/text-edits';
import { keysFor, type ConfigFile } from './config-files';
import { fixWith, type Findings } from './findings';

function checkReadable({ unreadable, pairs }: Statement, findings: Findings): void {
  if (!unreadable) return;
  const { text, file, span } = unreadable;
  if (pairs.length === MOST_PAIRS)
    return findings.error('line-too-long', unreadable, `Stepscope’s limit is ${MOST_PAIRS} keys on a line.`);
  const commentOut = fixWith('Make it a comment', insertAt(file, span.start, '# '));
  findings.error('not-a-setting', unreadable, `${quoted(text)} is not of the form Key=value.`, commentOut);
}

function checkSpaces({ falseSpace }: Statement, findings: Findings): void {
  if (!falseSpace) return;
  const message = 'This line holds a no-break space or a byte order mark, which Slurm does not take for a space.';
  findings.error('false-space', falseSpace, message, fixWith('Use a plain space', replaceText(falseSpace, ' ')));
}

/** Slurm stops at the first word that it does not know. */
function checkKey(statement: Statement, pair: Pair, keys: KeySet, findings: Findings): void {
  if (keys.has(pair.name)) return;
  const meant = nearestWord(pair.key, keys.values());
  const keySpan = { start: pair.span.start, end: pair.span.start + pair.key.length };
  const fix = meant
    ? fixWith(`Change to ${meant}`, replaceText({ ...pair, span: keySpan }, meant))
    : fixWith(`Remove ${pair.key}`, removePair(statement, pair));
  const message = `Slurm 26.05 has no key ${quoted(pair.key)} here.${meant ? ` Did you mean ${meant}?` : ''}`;
  findings.error('unknown-key', pair, message, fix);
}

/** Tools for other formats quote all from the first `=` to the end of the line, which makes one value of several keys. */
function checkQuotes(statement: Statement, pair: Pair, keys: KeySet, findings: Findings): void {
  const key = /\s(\w+)=/.exec(pair.value)?.[1];
  if (key === undefined || !keys.has(key.toLowerCase())) return;
  const message = `The quotes make ${key}= part of the value of ${pair.key}, so it sets nothing.`;
  const fix = fixWith('Remove the quotes', replaceText({ ...pair, span: pair.valueSpan }, pair.value));
  // Slurm would wait for ever for nodes with names such as Sockets=2.
  findings.add(
    pair === statement.pairs[0] && pair.name === 'nodename' ? 'error' : 'warning',
    'quoted-keys',
    pair,
    message,
    fix,
  );
}

/** Only a line that describes a node, a partition or a GRES holds several pairs. */
function checkOneSetting({ pairs, file }: Statement, findings: Findings): void {
  const [first, second] = pairs;
  if (!first || !second) return;
  const breaks = pairs.slice(1).map(({ span }, place) => ({
    file,
    span: { start: pairs[place]?.span.end ?? span.start, end: span.start },
    text: '\n',
  }));
  const message = `Slurm takes one setting on a line, and stops at ${second.key} after ${first.key}.`;
  findings.error('two-settings', second, message, fixWith('Give each a line', ...breaks));
}

/** A line of gres.conf is known by its first key. */
function checkGresOpening({ pairs: [first, second] }: Statement, findings: Findings): void {
  if (!first || /^(name|nodename)$/.test(first.name) || (first.name === 'autodetect' && !second)) return;
  const message = `A line of gres.conf starts with Name or NodeName, or holds AutoDetect alone. This one starts with ${first.key}.`;
  findings.error('bad-line-start', first, message);
}

/** What Slurm holds against the form of a file's lines, whatever their values. */
export function checkLines(root: ConfigFile, statements: readonly Statement[], findings: Findings): void {
  for (const statement of statements) {
    if (findings.settled) return;
    const keys = keysFor(root, statement);
    checkReadable(statement, findings);
    checkSpaces(statement, findings);
    if (!keys) continue;
    for (const pair of statement.pairs) {
      checkKey(statement, pair, keys, findings);
      checkQuotes(statement, pair, keys, findings);
    }
    if (root === 'gres.conf') checkGresOpening(statement, findings);
    const isSetting = (keys === SLURM_KEYS || keys === CGROUP_KEYS) && keys.has(subjectOf(statement) ?? '');
    if (isSetting) checkOneSetting(statement, findings);
  }
}
