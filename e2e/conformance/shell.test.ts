import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { interpret } from '../../core/syntax/shell/interpret';
import { Scope } from '../../core/syntax/shell/scope';

const environment = {
  SLURM_JOB_ID: '7',
  SLURM_NTASKS: '8',
  SLURM_JOB_NODELIST: 'n[1-3]',
  SLURM_JOB_CPUS_PER_NODE: '16(x2),8',
};

/** Only the snippets below are ever run, with these in place of Slurm. */
const STUBS = `srun() { printf '%s|' srun "$@" "$SLURM_HINT" >&3; echo >&3; }
scontrol() { printf 'n1\\nn2\\nn3\\n'; }
exec 3>&1 >/dev/null
`;

const SNIPPETS = [
  'for i in {1..3} {08..10} a{x,y}; do srun -n$i; done',
  'for ((i=0; i<6; i+=2)); do srun -r$((i / 2)) -c$((2 ** i % 5)); done',
  'for i in $(seq 2) $(seq 0 4 8) `seq 3 4`; do srun $i; done',
  'i=0; while [ $i -lt 3 ]; do srun $i; i=$(expr $i + 1); done; until ((i == 0)); do let i--; srun $i; done',
  'n=2; let "n = n * 3" m=n+1; ((n++)); srun $n $m $((n > 2 ? n : 0)) $((10#08))',
  'srun -n 2 \\\n  -c "$((SLURM_NTASKS / 2))" ./a "two words" \'$x\' a\\ b ""',
  'nodes=($(scontrol show hostnames "$SLURM_JOB_NODELIST")); for i in "${!nodes[@]}"; do srun -w ${nodes[$i]} ${#nodes[@]}; done',
  'nodes=$(scontrol show hostnames); all=($nodes); srun ${all[-1]} "${all[@]:1}" ${all[@]:0:1} "${all[*]}" ${all[1+1]}',
  'mapfile -t nodes < <(scontrol show hostnames); srun -w "${nodes[1]}"',
  'srun $(scontrol show hostnames | head -n 1) $(scontrol show hostnames | tail -n +2 | paste -sd,) $(scontrol show hostnames | sed -n 2p)',
  "srun $(echo 0,1,2 | tr ',' '\\n' | wc -l) $(echo $SLURM_JOB_CPUS_PER_NODE | cut -d'(' -f1) $(echo a b | wc -w)",
  'x=$SLURM_JOB_CPUS_PER_NODE; srun ${x%%(*} ${x##*,} ${x%,8} ${x:0:2} ${x: -1} ${#x} ${x/16/4} ${x//,/ }',
  'name=Gpu; srun ${name^^} ${name,,} ${SLURM_CPUS_PER_TASK:-1} ${name:+--x} ${none:=5} $none',
  'flags="-N1 -n1"; more=(--exact -J "a b"); more+=(-c2); none=(); srun $flags "${more[@]}" "${none[@]}" x',
  'launch="srun -n1"; $launch a; eval "$launch b"; time srun c; command -v srun && srun d',
  'step() { local n=$1; shift; srun -n$n "$@" $#; }; n=9; step 2 a b; step 3; srun $n',
  'set -- 4 5; for n; do srun $n; done; srun $2 $#',
  'if [[ $SLURM_NTASKS -gt 4 && -n $SLURM_JOB_ID ]]; then srun a; elif true; then srun b; else srun c; fi',
  'if [ 1 -eq 1 -a 2 -lt 1 ]; then srun a; fi; [ a = b -o -n x ] && srun b; [ ab = "a*" ] || srun c; [[ ab == a* ]] && srun d',
  'fast=false; if $fast; then srun a; else srun b; fi; if command -v srun >/dev/null; then srun c; fi',
  'for k in a1 b2 c; do case $k in a*|b1) srun 1;; [ab]2) srun 2;; *) srun 3;; esac; done',
  'for i in 1 2 3; do for j in 1 2; do [ $i = 2 ] && continue 2; [ $i$j = 32 ] && break 2; srun $i$j; done; done; exit; srun no',
  'SLURM_HINT=a srun 1; srun 2; export SLURM_HINT=b; srun 3; (unset SLURM_HINT; srun 4); srun 5',
  'address=$(srun -N1 hostname); echo "$(srun b)"; srun c | cat; srun d; if [ $? -ne 0 ]; then exit 1; fi; srun $?',
  'cat <<END\nsrun no\nEND\n# srun no\nsrun yes # no',
];

const runsOf = (actions) =>
  actions.flatMap((action) =>
    action.kind === 'fork' ? runsOf(action.actions) : action.kind === 'run' ? [action] : [],
  );

describe.skipIf(process.platform !== 'linux')('a script is read as bash runs it', () => {
  it.each(SNIPPETS)('%s', (snippet) => {
    const env = { ...environment, PATH: process.env.PATH };
    const wanted = execFileSync('bash', ['-c', `${STUBS}${snippet}\ntrue`], { env, encoding: 'utf8', stdio: 'pipe' });
    const { actions, gaps, error } = interpret(snippet, Scope.of(environment, {}));
    const found = runsOf(actions).map(
      (run) => `${[...run.words.map(({ text }) => text), run.environment.SLURM_HINT ?? ''].join('|')}|\n`,
    );
    expect({ runs: found.join(''), gaps, error }).toEqual({ runs: wanted, gaps: [], error: null });
  });
});
