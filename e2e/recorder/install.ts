import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { notModelledNote } from '../../core/releases/release';
import { versionIn, type Prefix } from './prefix';

export const GUEST = fileURLToPath(new URL('guest', import.meta.url));

const TOOLS = '/opt/recorder';
const PACKAGES = 'slurmctld,slurmd,slurm-client,munge,iproute2';
/** What the recorded batch scripts call. */
const SCRIPT_PACKAGES = ['numactl', 'parallel', 'time'];
/** mariadb-install-db calls a program of the client's. */
const DATABASE_PACKAGES = ['slurmdbd', 'mariadb-server-core', 'mariadb-client-core'];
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

/** Where a case finds its Slurm. Folders are as they are called inside the root. */
export interface Installed {
  readonly root: string;
  readonly version: string;
  /** Null for Debian's own. */
  readonly prefix: string | null;
  readonly pluginFolders: readonly string[];
}

/** Makes a Debian root with that suite's Slurm unless it is there already. With a `prefix`, it only lends libraries and munge. */
export function installSlurm(root: string, suite: string, prefix: Prefix | null): Installed {
  if (process.getuid?.() !== 0) throw new Error('Recording needs root on Linux, for namespaces and chroot.');
  const tools = join(root, TOOLS);
  if (!existsSync(tools)) {
    if (!existsSync(BOOTSTRAP_SCRIPT)) throw new Error('Recording needs debootstrap and gcc. Install them first.');
    console.error(`Installing the Slurm of Debian ${suite} in ${root}`);
    run('debootstrap', '--variant=minbase', `--include=${PACKAGES}`, suite, root, '', BOOTSTRAP_SCRIPT);
    writeFileSync(join(root, 'etc/hosts'), '');
    mkdirSync(tools);
  }
  const version = prefix?.version ?? versionIn(run('chroot', root, 'slurmd', '-V'));
  const note = notModelledNote(version);
  if (note !== null) console.error(note);
  buildOnce(tools, () => buildTools(root, tools));
  // Slurm loads only a plugin of its own version.
  const own = `${TOOLS}/plugins/${version}`;
  const packed = version.split('.').reduce((number, part) => number * 256 + Number(part), 0);
  buildOnce(join(root, own), () =>
    compile('task-plugin.c', join(root, own, 'task_pretend_cgroup.so'), `-DSLURM_VERSION=${packed}`),
  );
  return {
    root,
    version,
    prefix: prefix?.folder ?? null,
    pluginFolders: [prefix?.plugins ?? debianPlugins(root), own],
  };
}

const debianPlugins = (root: string): string =>
  readdirSync(join(root, 'usr/lib'))
    .map((name) => `/usr/lib/${name}/slurm-wlm`)
    .find((folder) => existsSync(join(root, folder))) ?? '';

/** A folder's stamp stands for all its sources. Times would not do, since a checkout of older sources sets them anew. */
function buildOnce(folder: string, build: () => unknown): void {
  const sources = readdirSync(GUEST)
    .sort()
    .map((name) => readFileSync(join(GUEST, name), 'utf8'));
  const [stamp, wanted] = [join(folder, 'built-from'), createHash('sha256').update(sources.join('\0')).digest('hex')];
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  mkdirSync(folder, { recursive: true });
  build();
  writeFileSync(stamp, wanted);
}

const compile = (source: string, target: string, ...flags: string[]): string =>
  run('gcc', '-shared', '-fPIC', ...flags, '-o', target, join(GUEST, source));

function buildTools(root: string, tools: string): void {
  for (const name of ['machine', 'clock', 'job-kernel', 'no-accounts']) compile(`${name}.c`, join(tools, `${name}.so`));
  if (!SCRIPT_PACKAGES.every((program) => existsSync(join(root, 'usr/bin', program))))
    addPackages(root, SCRIPT_PACKAGES);
  writeFileSync(join(root, 'etc/ld.so.preload'), '');
  const put = (source: string, name: string): string => run('install', '-D', join(GUEST, source), join(tools, name));
  for (const name of CONTAINER_RUNNERS) put('container.sh', `bin/${name}`);
  put('probe.sh', 'probe');
  put('app.sh', 'app');
}
