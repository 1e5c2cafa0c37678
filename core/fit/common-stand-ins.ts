import { unique } from '../base/lists';
import { quoted } from '../base/spelling';
import type { Options } from '../model/options';
import type { StandIns } from '../model/stand-ins';
import type { Assumption, RunCommand } from '../plan/plan';
import { flagsIn, standInKey, withStandIns } from '../simulate/stand-ins';
import type { Flag } from '../syntax/command/flags';
import type { OptionSpec } from '../syntax/command/option-table';
import { readOptions, type OptionSources } from '../syntax/command/submission';
import type { ValueContext } from '../syntax/command/values';
import { asWritten } from '../syntax/shell/placeholders';
import { showUnknowns } from '../syntax/shell/scope';
import type { Chosen } from './choices';
import { isPlaceholder, valueFor, withVariables } from './placeholder-values';

/** What a job must be let into, by the option that names it. A fitted cluster has none of these, so each is set aside. */
const ACCESS: Readonly<Record<string, string>> = {
  account: 'account',
  qos: 'QOS',
  clusters: 'cluster',
  cluster: 'cluster',
  licenses: 'licence',
};

const shortened = (value: string): string => quoted(asWritten(showUnknowns(value))).slice(1, -1);

/** The stand-ins that any fitted cluster needs, whatever its nodes: they are found as the commands are played. */
export class CommonStandIns implements StandIns {
  readonly values: Record<string, string | null> = {};
  readonly gpuTypes = {};
  private readonly found: Assumption[] = [];
  private readonly access: string[] = [];

  constructor(private readonly chosen: Chosen) {}

  get assumptions(): Assumption[] {
    const value = unique(this.access).join(', ');
    const text = `Taken to exist, and to set no limit on the job: ${value}.`;
    return value ? [...this.found, { kind: 'access', key: null, label: 'Access', value, text }] : this.found;
  }

  /** Finds what one command needs, and gives its options with that in place. */
  read(
    sources: OptionSources,
    context: ValueContext,
    command: RunCommand | null,
    isJob: (id: number) => boolean,
  ): Options {
    const options = (): Options => readOptions(withStandIns(sources, this), context, []);
    const fresh = flagsIn(sources).filter((flag) => !Object.hasOwn(this.values, standInKey(flag)));
    // A line that is being typed has its own errors: only a script is a template.
    const placeholders = command?.script === undefined ? [] : fresh.filter((flag) => isPlaceholder(flag, context));
    for (const flag of placeholders) this.values[standInKey(flag)] = null;
    for (const flag of placeholders) if (command) this.fill(flag, options(), context, command);
    for (const flag of fresh) {
      const noun = ACCESS[flag.spec.name];
      if (noun !== undefined) {
        this.values[standInKey(flag)] = null;
        this.access.push(`${noun} ${shortened(flag.value)}`.trim());
      } else if (flag.spec.name === 'dependency') this.settleDependency(flag, isJob);
      else if (flag.spec.source?.kind === 'unknown' && command?.script !== undefined) this.leaveToPlugin(flag);
    }
    return options();
  }

  private fill(flag: Flag<OptionSpec>, known: Options, context: ValueContext, { given, script }: RunCommand): void {
    const { name } = flag.spec;
    const stem = `${known.jobid ? 'step' : 'job'}-${name}`;
    const earlier = this.found.filter(({ key }) => key?.split('.')[0] === stem).length;
    const key = earlier > 0 ? `${stem}.${earlier + 1}` : stem;
    const expanded = withVariables(flag.value, given ?? {}, script ?? '');
    // A step does best with what it inherits from its job.
    const guess = known.jobid ? '' : valueFor(flag, known);
    const value = this.chosen[key] ?? (isPlaceholder({ ...flag, value: expanded }, context) ? guess : expanded);
    this.values[standInKey(flag)] = value || null;
    const written = `--${name}=${shortened(flag.value)}`;
    const cause = flag.value.includes('$') ? `sbatch expands no variable in ${written}` : `${written} is a placeholder`;
    const text = `${cause}: ${value ? `read as ${value}` : 'left out'}. sbatch needs it filled in.`;
    this.found.push({ kind: 'placeholder', key, label: written, value, text });
  }

  private leaveToPlugin(flag: Flag<OptionSpec>): void {
    this.values[standInKey(flag)] = null;
    const value = `--${shortened(flag.spec.name)}`;
    const text = `Slurm has no option ${value}: it is taken to be a site plugin’s, which leaves placement unchanged.`;
    if (!this.found.some((other) => other.text === text))
      this.found.push({ kind: 'access', key: null, label: 'Option', value, text });
  }

  private settleDependency(flag: Flag<OptionSpec>, isJob: (id: number) => boolean): void {
    const conditions = flag.value.split(/[,?]/);
    const isOutside = (condition: string): boolean =>
      /^(after\w*:|\d+$|[‹${])/.test(condition) &&
      condition
        .replace(/^after\w*:/, '')
        .split(':')
        .some((id) => !isJob(parseInt(id, 10)));
    const outside = conditions.filter(isOutside);
    if (outside.length === 0) return;
    const kept = flag.value.includes('?') ? [] : conditions.filter((condition) => !isOutside(condition));
    this.values[standInKey(flag)] = kept.join(',') || null;
    const value = shortened(outside.join(','));
    const text = `The dependency ${value} is on a job that is not here, and is taken to be met.`;
    this.found.push({ kind: 'dependency', key: null, label: 'Dependency', value, text });
  }
}
