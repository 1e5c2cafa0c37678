import { at, filled, groupBy, sum } from '../../../base/lists';
import { fail, succeed } from '../../../base/result';
import { words as wordsOf } from '../../../base/spelling';
import type { Environment } from '../../../model/request';
import type { LaunchCall, LaunchedWorker } from '../launch';
import { notModelled, readCount, type Reading, type Started } from '../outcomes';
import { placeByHydra } from './hydra';
import { readApps, valueOf, type App, type MpiOption } from './mpirun-options';
import { placeByOpenMpi } from './open-mpi';
import { turnsOf } from './rank-order';
import { hostsWithSlots } from './slurm-slots';
import { whichMpi } from './which-mpi';

/** These take the nodes or the CPUs out of Slurm's hands. */
const OWN_PLACES = wordsOf(`host hosts hostfile machinefile machine default-hostfile f rankfile app configfile nolocal
  cpu-set cpu-list am tune`);

/** What -x, -genv and -env set. -x with a name alone hands on the launcher's own value. */
function exported(options: readonly MpiOption[], environment: Environment): Environment {
  const pairs = options.flatMap(([option, text = '', apart]): [string, string][] => {
    if (!['x', 'genv', 'env'].includes(option)) return [];
    const [, name = text, attached] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
    const value = attached ?? apart ?? environment[name];
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(pairs);
}

/** Each program's -np; null for a single program that has none. */
function countsOf(apps: readonly App[], launcher: string): Reading<number[] | null> {
  const counts: number[] = [];
  for (const { options } of apps) {
    const count = readCount(valueOf(options, 'np') ?? '0', '-np', launcher);
    if (!count.ok) return count;
    counts.push(count.value);
  }
  if (!counts.includes(0)) return succeed(counts);
  return apps.length === 1 ? succeed(null) : notModelled(`${launcher} with several programs, not each with its -np,`);
}

type Numbers = Pick<LaunchedWorker, 'host' | 'rank' | 'localRank'> & {
  readonly size: number;
  readonly localSize: number;
};

/** Open MPI has srun start a daemon on each other node, and the ranks there inherit that one task's numbers. */
function openMpiVariables({ host, rank, localRank, size, localSize }: Numbers, here: number): Environment {
  const daemon = String(host < here ? host : host - 1);
  return {
    OMPI_COMM_WORLD_RANK: String(rank),
    OMPI_COMM_WORLD_SIZE: String(size),
    OMPI_COMM_WORLD_LOCAL_RANK: String(localRank),
    OMPI_COMM_WORLD_NODE_RANK: String(localRank),
    OMPI_COMM_WORLD_LOCAL_SIZE: String(localSize),
    PMIX_RANK: String(rank),
    ...(host !== here && { SLURM_PROCID: daemon, SLURM_NODEID: daemon, SLURM_LOCALID: '0' }),
  };
}

const hydraVariables = ({ rank, localRank, size, localSize }: Numbers): Environment => ({
  PMI_RANK: String(rank),
  PMI_SIZE: String(size),
  MPI_LOCALRANKID: String(localRank),
  MPI_LOCALNRANKS: String(localSize),
});

/** mpirun and mpiexec, which take the job's nodes and task counts from Slurm and start the ranks themselves. */
export function readMpirun(call: LaunchCall, args: readonly string[], launcher: string): Reading<Started> {
  const { environment, here } = call;
  const read = readApps(args, launcher);
  if (!read.ok) return read;
  const apps = read.value;
  const options = apps.flatMap((app) => app.options);
  const [ownPlaces] = options.find(([name]) => OWN_PLACES.includes(name)) ?? [];
  if (ownPlaces !== undefined)
    return fail({
      unknown: `The ${ownPlaces} option of ${launcher} is not modelled, so its ranks are not shown. Leave it out to see them on the nodes that Slurm gives.`,
    });
  const counts = countsOf(apps, launcher);
  if (!counts.ok) return counts;
  const hosts = hostsWithSlots(call);
  if (hosts.length === 0) return notModelled(`${launcher} with no slots`);
  const command = {
    launcher,
    hosts,
    options,
    environment,
    ranks: counts.value && sum(counts.value),
    programs: apps.length,
    copies: Number(environment.SLURM_STEP_NUM_TASKS) || 1,
  };
  const mpi = whichMpi(call, options);
  const placed = mpi.kind === 'open-mpi' ? placeByOpenMpi(command, mpi.major) : placeByHydra(command, mpi.name);
  if (!placed.ok)
    return mpi.kind === 'open-mpi' && mpi.isGuess ? fail({ ...placed.problem, guessedMpi: 'Open MPI' }) : placed;

  const { ranks, sharesExports, ...told } = placed.value;
  const forAll = sharesExports ? at(apps, 0).options : options.filter(([name]) => name === 'genv');
  const appOfRank = apps.flatMap(({ words, options: own }, place) =>
    filled(counts.value?.[place] ?? ranks.length, { words, exports: exported([...forAll, ...own], environment) }),
  );
  const onHost = groupBy(ranks, ({ host }) => host);
  const localRanks = turnsOf(ranks.map(({ host }) => host));
  const workers = ranks.map(({ host, cpus }, rank): LaunchedWorker => {
    const { words, exports } = at(appOfRank, rank);
    const confinement = { host: at(hosts, host).place, rank, localRank: at(localRanks, rank) };
    const numbers = { ...confinement, size: ranks.length, localSize: onHost.get(host)?.length ?? 0 };
    const own = mpi.kind === 'open-mpi' ? openMpiVariables(numbers, here) : hydraVariables(numbers);
    return { ...confinement, words, variables: { ...exports, ...own }, cpus, device: null };
  });
  return succeed({ ...told, reach: 'job', workers, countOption: '-np' });
}
