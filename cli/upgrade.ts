import { Option, type Command } from 'commander';
import {
  counted,
  createService,
  CURRENT_RELEASE,
  nearestRelease,
  sameData,
  unreadScript,
  upgradePage,
  type Plan,
  type Release,
  type Service,
} from '../core/app';
import { checkOutputs, problemOf, writeText } from './files';
import { addPlanOptions, loadCluster, planOn, type PlanOptions } from './load-plan';
import { EXIT, InputError, print, printJson, warn } from './output';
import { parseRelease } from './release-option';
import { findInputs, type Input } from './upgrade-inputs';
import { MOST_IN_FULL, upgradeLines } from './upgrade-text';

interface UpgradeOptions extends PlanOptions {
  readonly from?: Release;
  readonly to: Release;
  readonly json?: boolean;
  readonly page?: string;
  readonly html?: string;
  readonly diff?: string;
  readonly all?: boolean;
  readonly fixes: boolean;
}

/** As `diff` has it. */
const SOMETHING_CHANGES = 1;

/** One file that cannot be read must not cost the report on a thousand others. */
function read(
  service: Service,
  site: Plan | undefined,
  { path, problem }: Input,
  options: UpgradeOptions,
): Plan | string {
  const listWantedFiles: Service['listWantedFiles'] = (request) =>
    service.upgradeWantedFiles({ ...request, from: nearestRelease(request.plan.slurm), to: options.to });
  try {
    return problem ?? planOn({ ...service, listWantedFiles }, site, path, options);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return problemOf(path, error);
  }
}

function inputsIn(paths: readonly string[]): readonly Input[] {
  const { inputs, passedOver } = findInputs(paths);
  if (paths.length > 0 && inputs.length === 0)
    throw new InputError(`${paths.join(', ')}: there is no batch script or plan here`);
  if (passedOver > 0)
    warn(`note: Passed over ${counted(passedOver, 'other file')}: a batch script has #SBATCH or srun.`);
  return inputs;
}

function showProgress(done: number, total: number): void {
  if (process.stderr.isTTY) process.stderr.write(done < total ? `${done} of ${total} scripts\r` : '\x1b[K');
}

/** With no `--cluster`, that of the plans, if they have one between them that is not inferred. */
function sharedCluster(plans: readonly Plan[]): Plan | undefined {
  const [first, ...others] = plans.filter(({ cluster }) => !cluster.fit);
  if (!first || others.every(({ cluster }) => sameData(cluster.files, first.cluster.files))) return first;
  warn('note: The plans have different clusters, so no configuration is reported on. Name one with --cluster.');
  return undefined;
}

function upgrade(paths: readonly string[], options: UpgradeOptions, command: Command): void {
  const usage = (message: string): never => command.error(`error: ${message}`, { exitCode: EXIT.badUsage });
  const { cluster, to, fixes, diff, page = options.html } = options;
  if (paths.length === 0 && cluster === undefined) usage('give scripts, folders or plans, or a cluster with --cluster');
  const service = createService();
  const asked = options.from ?? options.slurm;
  const site = cluster === undefined ? undefined : loadCluster(service, cluster, asked);
  let known = asked;
  /** The first input says which release is run, unless that has been said. */
  function releaseOf({ slurm }: Plan): Release {
    const own = nearestRelease(slurm);
    known ??= own;
    if (own !== known) usage(`the inputs are for Slurm ${known} and ${own}, so say with --from which you run`);
    if (own === to) usage(`both releases are ${to}. Say with --from which you run now, and with --to which you will`);
    return own;
  }
  if (site) releaseOf(site);
  const inputs = inputsIn(paths);
  const files = inputs.map((input, place) => {
    const plan = read(service, site, input, { ...options, slurm: asked });
    showProgress(place + 1, inputs.length);
    if (typeof plan === 'string') return { plan: null, script: unreadScript(input.path, plan) };
    const request = { name: input.path, plan, from: releaseOf(plan), to, fixes };
    // A plan with no commands is only a cluster.
    return { plan, script: plan.commands.length > 0 ? service.upgradeScript(request) : null };
  });
  checkOutputs([page, diff].filter((path) => path !== undefined));

  const from = known ?? CURRENT_RELEASE;
  const configured = site ?? sharedCluster(files.flatMap(({ plan }) => plan ?? []));
  if (!configured && diff !== undefined) usage('--diff needs a cluster, so give --cluster');
  const configuration = configured ? service.upgradeConfiguration({ plan: configured, from, to }) : null;
  const judged = files.filter(({ script }) => script !== null);
  const scripts = judged.flatMap(({ script }) => script ?? []);
  const report = service.upgradeReport({ from, to, configuration, scripts });
  if (options.json) printJson(report);
  else print(upgradeLines(report, options.all ?? false).join('\n'));
  if (diff !== undefined) writeText(diff, configuration?.diff ?? '');
  if (page !== undefined) {
    const examples = report.groups.flatMap(({ example }) => judged[example.script]?.plan ?? []);
    writeText(page, upgradePage(service.shareUpgrade({ report, examples })));
  }
  const hasErrors = report.counts.unread > 0 || configuration?.left.some(({ severity }) => severity === 'error');
  if (report.changes) process.exitCode = SOMETHING_CHANGES;
  else if (hasErrors) process.exitCode = EXIT.badInput;
}

export function addUpgradeCommand(program: Command): void {
  const command = program
    .command('upgrade')
    .summary('report what another release of Slurm changes for a cluster and its scripts')
    .description(
      'Report the changes that the configuration needs for another release of Slurm, and each script that would run ' +
        'differently, with the cause and flags that keep today’s behaviour. Nothing is executed. It exits 1 if anything changes.',
    )
    .argument('[inputs...]', 'batch scripts, plans, and folders to search for them')
    .addOption(
      new Option(
        '--from <release>',
        'the release that you run; --slurm is the same (default: the cluster’s or the plan’s)',
      )
        .argParser(parseRelease)
        .conflicts('slurm'),
    )
    .option('--to <release>', 'the release to go to', parseRelease, CURRENT_RELEASE);
  addPlanOptions(command)
    .option('--html <file>', 'also write one self-contained web page for the cluster’s users')
    .addOption(new Option('--page <file>', 'the same').conflicts('html'))
    .option('--diff <file>', 'also write the changes to the configuration, for patch -p1')
    .option('--all', `tell every script in full, also in groups of more than ${MOST_IN_FULL}`)
    .option('--no-fixes', 'do not search for fixes')
    .option('--json', 'print the whole report as JSON')
    .action(upgrade);
}
