import { at } from '../../../base/lists';
import { succeed } from '../../../base/result';
import { words as wordsOf } from '../../../base/spelling';
import { hasUnknowns, showUnknowns, unknownsIn } from '../../../syntax/shell/scope';
import { isWhollyUnknown, notModelled, refuses, restsOn, type Reading } from '../outcomes';

/** Its name has no dashes before it. */
export type MpiOption = readonly [name: string, ...values: string[]];

/** One of the programs that colons part, with the options that stand before it. */
export interface App {
  readonly options: readonly MpiOption[];
  readonly words: readonly string[];
}

/** The options of Hydra, the launcher of Intel MPI, MPICH and MVAPICH, that Open MPI lacks. By how many values they take. */
const HYDRA = [
  `genvall genvnone envall envnone l prepend-rank print-rank-map print-all-exitcodes ordered-output rr check_mpi trace
    cleanup`,
  `ppn perhost grr f hosts machine configfile genvlist envlist bootstrap bootstrap-exec launcher launcher-exec rmk iface
    binding membind outfile-pattern errfile-pattern prepend-pattern gtool`,
  'genv env',
].map(wordsOf);

const OPEN_MPI = [
  `allow-run-as-root oversubscribe nooversubscribe use-hwthread-cpus pernode bynode byslot bycore bind-to-core
    bind-to-socket nolocal report-bindings display-map display-devel-map display-allocation display-topo tag-output
    timestamp-output merge-stderr-to-stdout xml q quiet v verbose d debug-daemons leave-session-attached noprefix
    enable-recovery get-stack-traces report-state-on-timeout show-progress`,
  `np n c N npernode npersocket map-by bind-to rank-by cpus-per-proc cpus-per-rank cpu-set cpu-list x H host hostfile
    machinefile default-hostfile rankfile rf app am tune wd wdir path prefix output output-filename display stdin timeout
    report-uri report-pid launch-agent`,
  'mca gmca prtemca pmixmca omca',
].map(wordsOf);

const ALIASES = new Map([
  ...wordsOf('n c').map((name) => [name, 'np'] as const),
  ...wordsOf('gmca prtemca pmixmca omca').map((name) => [name, 'mca'] as const),
  ...wordsOf('perhost grr').map((name) => [name, 'ppn'] as const),
  ['N', 'npernode'],
  ['H', 'host'],
  ['rf', 'rankfile'],
  ['cpus-per-rank', 'cpus-per-proc'],
]);

/** How many values an option takes; -1 where it is not known. */
const valuesTaken = (name: string): number =>
  Math.max(...[OPEN_MPI, HYDRA].map((table) => table.findIndex((names) => names.includes(name))));

export const isHydras = ([name]: MpiOption): boolean => HYDRA.some((names) => names.includes(name));

/** `$FLAGS ./app` and `$EXE ./input` have one shape, so the name and the next word have to tell them apart. */
const holdsOptions = (word: string, next: string | undefined): boolean =>
  isWhollyUnknown(word) &&
  next !== undefined &&
  (/opt|flag|arg|param|bind|map|mca/i.test(unknownsIn(word).join()) || /^--?(np|mca|\w+-(by|to))$/.test(next));

function readApp(words: readonly string[], launcher: string): Reading<App> {
  const options: MpiOption[] = [];
  let place = 0;
  while (place < words.length) {
    const word = at(words, place);
    if (holdsOptions(word, words[place + 1])) return restsOn(word, launcher);
    if (!word.startsWith('-')) break;
    place++;
    if (word === '--') break;
    const name = word.replace(/^--?/, '');
    if (hasUnknowns(name)) return restsOn(name, launcher);
    const taken = valuesTaken(name);
    if (taken < 0) return notModelled(`${launcher} ${showUnknowns(word)}`);

    // Hydra also takes a variable as one word, NAME=VALUE.
    const count = name.endsWith('env') && words[place]?.includes('=') ? 1 : taken;
    if (place + count > words.length) return refuses(`${word} is given no value.`);
    options.push([ALIASES.get(name) ?? name, ...words.slice(place, place + count)]);
    place += count;
  }
  const isInFile = options.some(([name]) => name === 'app' || name === 'configfile');
  if (place === words.length && !isInFile) return refuses('It is given no program to run.');
  return succeed({ options, words: words.slice(place) });
}

export function readApps(args: readonly string[], launcher: string): Reading<App[]> {
  const apps: App[] = [];
  for (let start = 0; start === 0 || start < args.length;) {
    const colon = args.indexOf(':', start);
    const end = colon < 0 ? args.length : colon;
    const app = readApp(args.slice(start, end), launcher);
    if (!app.ok) return app;
    apps.push(app.value);
    start = end + 1;
  }
  return succeed(apps);
}

/** The last value of an option; '' for a switch that is given. */
export function valueOf(options: readonly MpiOption[], wanted: string): string | undefined {
  const found = options.findLast(([name]) => name === wanted);
  return found && (found[1] ?? '');
}
