import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as Bits from '../../core/base/bitmap';
import { at, unique, upTo } from '../../core/base/lists';
import { formatRanges } from '../../core/base/ranges';
import { safeRelativePath } from '../../core/base/paths';
import { Cluster, machineOf, type Machine } from './cluster';
import type { Slurm } from './record';
import { eventually, Sandbox } from './sandbox';
import type { RecordedProcess, ScriptCase, ScriptRecording } from './script-cases';
import { numbersIn, pick, type Fields } from './slurm-text';

const VARIABLES = ['CUDA_VISIBLE_DEVICES', 'ROCR_VISIBLE_DEVICES', 'HIP_VISIBLE_DEVICES', 'ZE_AFFINITY_MASK'];

/** Open MPI’s daemons will not meet over a loopback. Both ends of this link lie inside the sandbox. */
const LINK =
  'ip link add near type veth peer name far; ip address add 192.0.2.1/24 dev near; ip link set near up; ip link set far up';

/** Open MPI finds the hardware through hwloc and needs leave to run as root. Release 4 looks for an ssh it never uses. */
const jobVariables = ({ synthetic }: Machine, openMpi?: string): string =>
  `HOME=/tmp PATH=/opt/recorder/bin:${openMpi ? `${openMpi}/bin:` : ''}$PATH HWLOC_SYNTHETIC='${synthetic}' HWLOC_THISSYSTEM=1 ` +
  'OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm_rsh_agent=false';

/** In groups of 32 bits, as the kernel prints a set. */
const kernelMask = (members: readonly number[]): string =>
  Bits.of(members)
    .toString(16)
    .padStart(256, '0')
    .replace(/.{8}(?!$)/g, '$&,');

/** What libnuma and the C library read under /sys. Every node of a case is like its first. */
function systemFiles({ domains }: Machine): Record<string, string> {
  const all = upTo(domains.length);
  const each = unique(domains).flatMap((domain): [string, string][] => [
    [`devices/system/node/node${domain}/cpumap`, kernelMask(all.filter((cpu) => domains[cpu] === domain))],
    [`devices/system/node/node${domain}/meminfo`, `Node ${domain} MemTotal: 1024 kB\nNode ${domain} MemFree: 1024 kB`],
  ]);
  return {
    ...Object.fromEntries(each),
    ...Object.fromEntries(['possible', 'present', 'online'].map((n) => [`devices/system/cpu/${n}`, formatRanges(all)])),
    domains: `Mems_allowed:\t${kernelMask(domains)}`,
  };
}

function writeAll(folder: string, files: Readonly<Record<string, string>>): void {
  for (const [name, text] of Object.entries(files)) {
    const path = join(folder, safeRelativePath(name));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text.endsWith('\n') ? text : `${text}\n`, { mode: 0o755 });
  }
}

function processesIn(sandbox: Sandbox, part: number): RecordedProcess[] {
  const folder = `processes/${part}`;
  const pids = readdirSync(join(sandbox.folder, folder)).flatMap((name) => /^\d+(?=\.place$)/.exec(name) ?? []);
  const processes = pids.map((pid) => {
    const exported = [...sandbox.read(`${folder}/${pid}.env`).matchAll(/^declare -x (\w+)="(.*)"$/gm)];
    const environment: Fields = Object.fromEntries(exported.map(([, name = '', value]) => [name, value]));
    const [node = '', cpus = ''] = sandbox.read(`${folder}/${pid}.place`).trim().split(' ');
    const rank = environment.OMPI_COMM_WORLD_RANK ?? environment.SLURM_PROCID;
    // taskset writes every other CPU as "0-6:2".
    const members = cpus.split(',').flatMap((range) => {
      const [ends, stride = 1] = range.split(':');
      return numbersIn(ends).filter((_, place) => place % Number(stride) === 0);
    });
    return { node, rank: rank ? Number(rank) : null, cpus: formatRanges(members), env: pick(environment, VARIABLES) };
  });
  const keyOf = (one: RecordedProcess): string => `${one.rank} ${JSON.stringify(one)}`;
  return processes.sort((a, b) => keyOf(a).localeCompare(keyOf(b), 'en', { numeric: true }));
}

/** Submits a script to real Slurm, and gathers what each run of `./app` found. */
export async function recordScript(question: ScriptCase, slurm: Slurm): Promise<ScriptRecording> {
  const { version, showsLog, openMpi: prefix } = slurm;
  const sandbox = await Sandbox.open(slurm, prefix);
  const cluster = new Cluster(sandbox);
  const log = cluster.watchLogs();
  try {
    await cluster.start(question);
    const machine = machineOf(at([...cluster.nodes.values()], 0), question.hardware);
    const parts = upTo(question.lastLines?.length ?? 1);
    const lines = (question.lastLines ?? []).map(
      (line, part) => `echo ${part} >/run/case/part; timeout 15 ${line} >/run/case/printed/${part} 2>&1\n`,
    );
    for (const part of parts) mkdirSync(join(sandbox.folder, `processes/${part}`), { recursive: true });
    writeAll(join(sandbox.folder, 'sys'), systemFiles(machine));
    writeAll(join(sandbox.folder, 'work'), { ...question.beside, 'job.sh': question.script + lines.join('') });
    writeAll(sandbox.folder, {
      part: '0',
      seconds: String(question.seconds ?? 0),
      preload: '/opt/recorder/job-kernel.so',
      'printed/job': '',
    });
    await sandbox.run('mount --bind /run/case/sys /sys; mount --bind /run/case/preload /etc/ld.so.preload');
    if (prefix !== undefined) await sandbox.run(LINK);
    const hasCgroup = prefix !== undefined && /^ConstrainCores=yes/im.test(question.files['cgroup.conf'] ?? '');
    const cgroup = hasCgroup ? 'HWLOC_THISSYSTEM_ALLOWED_RESOURCES=1' : '';
    const submit = `${jobVariables(machine, prefix)} ${cgroup} sbatch --output=/run/case/printed/job job.sh`;
    const submitted = await sandbox.run(`cd /run/case/work; ln -s /opt/recorder/app; ${submit}`);
    if (submitted.status !== 0) throw new Error(submitted.output);
    const isOver = async (): Promise<true | null> => (await sandbox.run('squeue -h')).output === '' || null;
    for (const part of parts) {
      const isPast = (): boolean => Number(sandbox.read('part')) > part;
      await eventually('the script to end', () => isPast() || isOver());
    }
    const expect = parts.map((part) => {
      const printed = sandbox.read(`printed/${question.lastLines ? part : 'job'}`);
      const note = printed.replace(/-{9,}/g, '').replace(/\s+/g, ' ').trim().slice(0, 200);
      return { processes: processesIn(sandbox, part), ...(note && { note }) };
    });
    const banner =
      prefix === undefined ? '' : (await sandbox.run(`HOME=/tmp ${prefix}/bin/ompi_info --version`)).output;
    const [openMpi] = /\d+\.\d+\.\w+/.exec(banner) ?? [];
    return { ...question, slurm: version, openMpi, expect };
  } finally {
    if (showsLog) console.error(log());
    await sandbox.close();
  }
}
