import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const GUEST = fileURLToPath(new URL('guest', import.meta.url));

const RELEASE = '26.05';
const PACKAGES = 'slurmctld,slurmd,slurm-client,munge,iproute2';
/** What the recorded batch scripts call. */
const SCRIPT_PACKAGES = ['numactl', 'parallel', 'time'];
const DATABASE_PACKAGES = ['slurmdbd', 'mariadb-server-core'];
const CONTAINER_RUNNERS = ['apptainer', 'singularity', 'shifter', 'podman-hpc', 'docker', 'ch-run'];
/** Every suite is installed by the same script, and an older debootstrap knows only this name for it. */
const BOOTSTRAP_SCRIPT = '/usr/share/debootstrap/scripts/sid';

const run = (program: string, ...words: string[]): string => execFileSync(program, words, { encoding: 'utf8' });

const addPackages = (root: string, packages: readonly string[]): string =>
  run('chroot', root, 'apt-get', 'install', '--yes', '--no-install-recommends', ...packages);

/** Few cases have an accounting database, so the first that does installs it. */
export function installDatabase(root: string): void {
  if (existsSync(join(root, 'usr/sbin/mariadbd'))) return;
  console.error(`Installing slurmdbd and MariaDB in ${root}`);
  addPackages(root, DATABASE_PACKAGES);
}

/** Puts Debian's Slurm in a root of its own unless it is there already, and gives its version. */
export function installSlurm(root: string, suite: string): string {
  if (process.getuid?.() !== 0) throw new Error('Recording needs root on Linux, for namespaces and chroot.');
  const tools = join(root, 'opt/recorder');
  if (!existsSync(tools)) {
    if (!existsSync(BOOTSTRAP_SCRIPT)) throw new Error('Recording needs debootstrap and gcc. Install them first.');
    console.error(`Installing the Slurm of Debian ${suite} in ${root}`);
    run('debootstrap', '--variant=minbase', `--include=${PACKAGES}`, suite, root, '', BOOTSTRAP_SCRIPT);
    writeFileSync(join(root, 'etc/hosts'), '');
    mkdirSync(tools);
  }
  const [version = ''] = /[\d.]+/.exec(run('chroot', root, 'slurmd', '-V')) ?? [];
  if (!version.startsWith(RELEASE)) console.error(`This is Slurm ${version}. Stepscope models ${RELEASE}.`);
  const [stamp, wanted] = [join(tools, 'built-from'), fingerprint(version)];
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
    buildTools(root, tools, version);
    writeFileSync(stamp, wanted);
  }
  return version;
}

/** All that the tools are made from. Times would not do, since a checkout of older sources sets them anew. */
function fingerprint(version: string): string {
  const sources = readdirSync(GUEST)
    .sort()
    .map((name) => readFileSync(join(GUEST, name), 'utf8'));
  return createHash('sha256')
    .update([version, ...sources].join('\0'))
    .digest('hex');
}

function buildTools(root: string, tools: string, version: string): void {
  const plugins =
    readdirSync(join(root, 'usr/lib'))
      .map((name) => join(root, 'usr/lib', name, 'slurm-wlm'))
      .find(existsSync) ?? '';
  const packed = version.split('.').reduce((number, part) => number * 256 + Number(part), 0);
  const compile = (source: string, target: string): string =>
    run('gcc', '-shared', '-fPIC', `-DSLURM_VERSION=${packed}`, '-o', target, join(GUEST, source));
  compile('machine.c', join(tools, 'machine.so'));
  compile('task-plugin.c', join(plugins, 'task_pretend_cgroup.so'));
  compile('clock.c', join(tools, 'clock.so'));
  compile('job-kernel.c', join(tools, 'job-kernel.so'));
  if (!SCRIPT_PACKAGES.every((program) => existsSync(join(root, 'usr/bin', program))))
    addPackages(root, SCRIPT_PACKAGES);
  writeFileSync(join(root, 'etc/ld.so.preload'), '');
  const put = (source: string, name: string): string => run('install', '-D', join(GUEST, source), join(tools, name));
  for (const name of CONTAINER_RUNNERS) put('container.sh', `bin/${name}`);
  put('probe.sh', 'probe');
  put('app.sh', 'app');
}
