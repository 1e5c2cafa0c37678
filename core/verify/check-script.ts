import type { JobCheck } from './check-plan';
import { comment, directive } from '../export/shell-text';

/** Ties an output to the commands that gave it. */
export function fingerprint({ flags, actions }: JobCheck): string {
  let hash = 0;
  for (const character of JSON.stringify([flags, actions])) hash = (hash * 31 + character.charCodeAt(0)) % 0xfffffffb;
  return hash.toString(16);
}

// A probe holds its step until its input is closed, so the nodes need share no files.
const MACHINERY = `patience=\${STEPSCOPE_PATIENCE:-20}
work=$(mktemp -d) || exit 1
trap ': >"$work/all.end"; wait; rm -rf "$work"' EXIT

probe='cpus=$(taskset -cp $$ 2>/dev/null || grep Cpus_allowed_list /proc/$$/status)
visible=\${CUDA_VISIBLE_DEVICES:-\${ROCR_VISIBLE_DEVICES:-$ZE_AFFINITY_MASK}}
echo "stepscope task step=$0 rank=$SLURM_PROCID of=$SLURM_STEP_NUM_TASKS node=$SLURMD_NODENAME" \\
  "cpus=\${cpus##*[[:space:]]} gpus=$SLURM_STEP_GPUS visible=$visible"
cat >/dev/null'

start() {
  local step=$1 state=waiting until=$((SECONDS + patience)) tasks
  shift
  : >"$work/$step"
  until [ -e "$work/$step.end" ] || [ -e "$work/all.end" ]; do sleep 0.2; done |
    { env "$@" sh -c "$probe" "$step" <&0 >>"$work/$step" 2>&1 & echo $! >"$work/$step.pid"; wait; : >"$work/$step.done"; } &
  while [ $state = waiting ] && [ $SECONDS -lt $until ]; do
    sleep 0.2
    tasks=$(grep -c 'stepscope task' "$work/$step")
    if grep -q "stepscope task .* of=$tasks " "$work/$step"; then state=running
    elif [ -e "$work/$step.done" ]; then state=refused
    fi
  done
  echo "stepscope step step=$step state=$state"
  cat "$work/$step"
  if [ $state = waiting ]; then kill "$(cat "$work/$step.pid")"; fi
}

end() {
  : >"$work/$1.end"
  until [ -e "$work/$1.done" ]; do sleep 0.2; done
  sleep 1
}`;

/** A batch script that runs a job's steps with a probe in place of each program. */
export function checkScript(title: string, check: JobCheck): string {
  const { flags, actions } = check;
  const own = [
    { name: 'job-name', value: 'stepscope-check' },
    { name: 'output', value: 'stepscope-check-%j.out' },
    { name: 'time', value: String(5 + Math.ceil(actions.length / 3)) },
  ];
  return [
    '#!/bin/bash',
    ...comment(`Checks Stepscope's prediction for: ${title}`),
    '# Submit it with sbatch, adding --account or --partition if your site needs them.',
    '# It runs none of your programs or wrappers: each task only prints the node, CPUs and GPUs that Slurm gave it.',
    ...[...flags, ...own].map(directive),
    '',
    MACHINERY,
    '',
    `echo "stepscope check plan=${fingerprint(check)} slurm=$(srun --version | cut -d' ' -f2)"`,
    `echo "stepscope nodes list=$SLURM_JOB_NODELIST"`,
    `scontrol -d show job "$SLURM_JOB_ID" | grep ' CPU_IDs=' | sed 's/^ */stepscope job /'`,
    ...actions.map((action) => ('start' in action ? `start ${action.start} ${action.command}` : `end ${action.end}`)),
    'echo "stepscope done"',
    '',
  ].join('\n');
}
