import { nearestRelease } from '../../core/releases/release';
import { RECORDING_SETTINGS } from '../../core/service/replay/case-format';
import { reportPlan } from '../../core/service/report/report';
import type { ProcessRow } from '../../core/explain/task-rows';
import { scriptCaseSchema, type RecordedProcess, type ScriptRecording } from './script-cases';

/** One run of `./app`, in the terms in which both sides can tell it. */
interface Found {
  readonly node: string;
  readonly rank: number | null;
  readonly cpus: string;
  readonly visibleDevices: string | null;
}

function foundByStepscope(recording: ScriptRecording, lastLine: string): Found[] {
  const { id, files, hardware, script, beside, seconds } = scriptCaseSchema.parse(recording);
  const { openMpi } = recording;
  const release = nearestRelease(recording.slurm);
  const conf = `ClusterName=lab\nSlurmctldHost=ctl\n${RECORDING_SETTINGS}${files['slurm.conf']}`;
  const module = openMpi === undefined ? '' : `module load openmpi/${openMpi}\n`;
  const text = script + module + lastLine;
  const durations = seconds && Object.fromEntries(text.split('\n').map((_, line) => [line + 1, seconds]));
  const { work } = reportPlan({
    plan: {
      title: id,
      slurm: release,
      cluster: { files: { ...files, 'slurm.conf': conf }, hardware: [hardware], release },
      commands: [
        { kind: 'run', id: '1', text: 'sbatch job.sh', script: text, files: beside, ...(durations && { durations }) },
      ],
    },
    fixes: false,
  });
  const found = (row: ProcessRow, rank: number): Found[] => {
    const { program, node, effectiveCpus, visibleDevices, failure, unknown } = row;
    if (!/(^|\/)app$/.test(program) || failure !== null) return [];
    const cpus = unknown.cpus === undefined ? effectiveCpus : 'unknown';
    return [{ node, rank, cpus, visibleDevices: unknown.gpus === undefined ? visibleDevices : 'unknown' }];
  };
  return work
    .flatMap(({ tasks }) => tasks)
    .flatMap((task) =>
      task.processes.length > 0
        ? task.processes.flatMap((one) => found(one, one.worker?.rank ?? task.rank))
        : found(task, task.rank),
    );
}

/** HIP's variable filters last. A case has the variables of one vendor. */
function foundInSlurm({ node, rank, cpus, env = {} }: RecordedProcess): Found {
  const { HIP_VISIBLE_DEVICES, CUDA_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES, ZE_AFFINITY_MASK } = env;
  const visibleDevices = HIP_VISIBLE_DEVICES ?? CUDA_VISIBLE_DEVICES ?? ROCR_VISIBLE_DEVICES ?? ZE_AFFINITY_MASK;
  return { node, rank, cpus, visibleDevices: visibleDevices ?? null };
}

/** Plays a recorded script. Null if every run of its program has the node, rank, CPUs and GPUs that it had in Slurm. */
export function scriptDisagreement(recording: ScriptRecording): string | null {
  const misses = recording.expect.flatMap(({ processes }, part) => {
    const lastLine = recording.lastLines?.[part] ?? '';
    // A container with a clean environment hides the rank from its program.
    const knowsRanks = processes.every(({ rank }) => rank !== null);
    const listed = (all: readonly Found[]): string =>
      all
        .map(({ node, rank, cpus, visibleDevices }) => `${knowsRanks ? rank : '?'}@${node}:${cpus}/${visibleDevices}`)
        .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
        .join(' ');
    const [real, ours] = [listed(processes.map(foundInSlurm)), listed(foundByStepscope(recording, lastLine))];
    return real === ours ? [] : [`${lastLine}\n    Slurm     ${real}\n    Stepscope ${ours}`];
  });
  return misses.join('\n  ') || null;
}
