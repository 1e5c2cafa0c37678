import { nearestWord, quoted } from '../../base/spelling';
import type { ConfigFix } from '../../model/diagnostic';
import type { SettingPlace } from '../../releases/difference';
import type { Slurm } from '../../releases/rules';
import { CGROUP_KEYS, OTHER_RECORD_KEYS, SLURM_KEYS, type KeySet } from '../../syntax/config/keys';
import { MOST_PAIRS, subjectOf, type Pair, type Statement } from '../../syntax/config/statements';
import { insertAt, replaceText } from '../../syntax/config/text-edits';
import { keysFor, type ConfigFile } from './config-files';
import { fixWith, modernising, type Findings } from './findings';
import { dropPair, renameKey } from './line-fixes';
import type { Reading } from './reading';
import { historyOf, isOwnTo, isTooNew, keysIn, placeOfLine } from './release-settings';
import { retiredKeyOf } from './retired-checks';

/** Each line with such a key adds to a list. */
const isRepeatable = (name: string, { rules }: Slurm): boolean =>
  name === 'slurmctldhost' || (rules.runsSeveralPrologs && /^(pro|epi)log(slurmctld)?$/.test(name));

function checkReadable({ unreadable, pairs }: Statement, findings: Findings): void {
  if (!unreadable) return;
  const { text, file, span } = unreadable;
  if (pairs.length === MOST_PAIRS)
    return findings.error('line-too-long', unreadable, `Stepscope’s limit is ${MOST_PAIRS} keys on a line.`);
  const commentOut = fixWith('Make it a comment', insertAt(file, span.start, '# '));
  findings.error('not-a-setting', unreadable, `${quoted(text)} is not of the form Key=value.`, commentOut);
}

/** A mark can come from the way a file was copied here, so it is an error only in the folder that Slurm will read. */
function checkSpaces({ falseSpaces }: Statement, isFolder: boolean, findings: Findings): void {
  for (const place of falseSpaces) {
    if (place.text === '\uFEFF') {
      const fix = modernising(fixWith('Remove the mark', replaceText(place, '')));
      const message = 'Slurm stops at the byte order mark that an editor put here. Save the file as plain UTF-8.';
      findings.add(isFolder ? 'error' : 'warning', 'byte-order-mark', place, message, fix);
    } else {
      const fix = modernising(fixWith('Use a plain space', replaceText(place, ' '.repeat(place.text.length))));
      findings.error(
        'false-space',
        place,
        'This line holds a no-break space, which Slurm does not take for a space.',
        fix,
      );
    }
  }
}

/** Slurm stops at the first word that it does not know. A likeness in spelling is only a suggestion. */
function checkKey(place: SettingPlace, statement: Statement, pair: Pair, keys: KeySet, reading: Reading): void {
  const { files, slurm, findings } = reading;
  const removal = (): ConfigFix => fixWith(`Remove ${pair.key}`, dropPair(files, statement, pair));
  if (findings.hasErrorAt(pair) || isOwnTo(slurm, place, pair.name)) return;
  if (isTooNew(slurm, place, pair.name)) {
    const message = `Slurm ${slurm.release} does not have ${pair.key} here.${historyOf(place, pair.name)}`;
    return findings.error('key-too-new', pair, message, removal());
  }
  if (keys.has(pair.name) || findings.hasEnough('unknown-key')) return;
  const meant = nearestWord(pair.key, keysIn(slurm, place, keys));
  const fix = meant ? fixWith(`Change to ${meant}`, renameKey(pair, meant)) : removal();
  const message = `Slurm ${slurm.release} has no key ${quoted(pair.key)} here.${meant ? ` Did you mean ${meant}?` : ''}`;
  findings.error('unknown-key', pair, message, fix);
}

/** The pairs met so far among which a key counts once, each with its line. */
type Seen = Map<string, readonly [Statement, Pair]>;

function checkRepeat(statement: Statement, pair: Pair, seen: Seen, { files, slurm, findings }: Reading): void {
  const [line, earlier] = seen.get(pair.name) ?? [];
  seen.set(pair.name, [statement, pair]);
  if (!line || !earlier || isRepeatable(pair.name, slurm)) return;
  const place = earlier.file === pair.file ? `line ${earlier.line}` : `${earlier.file}:${earlier.line}`;
  const message =
    earlier.value === pair.value
      ? `${pair.key} is set twice, also on ${place}.`
      : `${pair.key} is set twice. Slurm takes this value, and not ${quoted(earlier.value)} on ${place}.`;
  findings.warn('repeated-key', pair, message, fixWith('Remove the earlier one', dropPair(files, line, earlier)));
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
function checkOneSetting({ pairs, file }: Statement, keys: KeySet, findings: Findings): void {
  const [first, second] = pairs;
  if (!first || !second) return;
  const breaks = pairs.slice(1).map(({ span }, place) => ({
    file,
    span: { start: pairs[place]?.span.end ?? span.start, end: span.start },
    text: '\n',
  }));
  const message = `Slurm takes one setting on a line, and stops at ${second.key} after ${first.key}.`;
  const fix = fixWith('Give each a line', ...breaks);
  // What follows may be a record's keys that have strayed onto this line.
  const areSettings = pairs.slice(1).every(({ name }) => keys.has(name) && !/^(nodename|partitionname)$/.test(name));
  findings.error('two-settings', second, message, areSettings ? modernising(fix) : fix);
}

/** A line of gres.conf is known by its first key. */
function checkGresOpening({ pairs: [first, ...rest] }: Statement, findings: Findings): void {
  const [second] = rest;
  const late = rest.find(({ name }) => name === 'nodename');
  if (late)
    return findings.error('bad-line-start', late, 'In gres.conf, NodeName can only be the first key of a line.');
  if (!first || /^(name|nodename)$/.test(first.name) || (first.name === 'autodetect' && !second)) return;
  const message = `A line of gres.conf starts with Name or NodeName, or holds AutoDetect alone. This one starts with ${first.key}.`;
  findings.error('bad-line-start', first, message);
}

/** What Slurm holds against the form of a line of topology.conf, which may hold only `keys`. */
export function checkTopologyLine(statement: Statement, keys: KeySet, reading: Reading): void {
  const { isFolder, findings } = reading;
  checkReadable(statement, findings);
  checkSpaces(statement, isFolder, findings);
  const seen: Seen = new Map();
  for (const pair of statement.pairs) {
    checkKey('topology.conf', statement, pair, keys, reading);
    checkQuotes(statement, pair, keys, findings);
    if (keys.has(pair.name)) checkRepeat(statement, pair, seen, reading);
  }
}

/** What Slurm holds against the form of a file's lines, whatever their values. */
export function checkLines(root: ConfigFile, statements: readonly Statement[], reading: Reading): void {
  const { slurm, isFolder, findings } = reading;
  const settings: Seen = new Map();
  for (const statement of statements) {
    const subject = subjectOf(statement) ?? '';
    const keys = keysFor(root, statement) ?? OTHER_RECORD_KEYS.get(subject);
    checkReadable(statement, findings);
    checkSpaces(statement, isFolder, findings);
    // The keys of a FrontendName line went with it.
    if (!keys || subject === 'frontendname') continue;
    const isSetting = keys === SLURM_KEYS || keys === CGROUP_KEYS;
    const seen: Seen = isSetting ? settings : new Map<never, never>();
    for (const pair of statement.pairs) {
      checkKey(placeOfLine(root, statement), statement, pair, keys, reading);
      checkQuotes(statement, pair, keys, findings);
      if (keys.has(pair.name) && (isSetting || pair !== statement.pairs[0]))
        checkRepeat(statement, pair, seen, reading);
    }
    if (root === 'gres.conf') checkGresOpening(statement, findings);
    if (isSetting && (keys.has(subject) || isOwnTo(slurm, root, subject) || retiredKeyOf(root, statement, slurm)))
      checkOneSetting(statement, keys, findings);
  }
}
