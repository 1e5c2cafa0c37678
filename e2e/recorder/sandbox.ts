import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { GUEST, type Installed } from './install';

const PATH = '/usr/sbin:/usr/bin';
const SHARED_NAMESPACES = ['--mount', '--net', '--uts', '--ipc'];
export const PATIENCE_MS = 40_000;

/** Asks again and again until there is an answer. */
export async function eventually<Value>(what: string, ask: () => Promise<Value | null> | Value | null): Promise<Value> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(40)) {
    const answer = await ask();
    if (answer !== null) return answer;
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** A shell line that runs in a sandbox. */
export class Process {
  output = '';
  /** Null while it runs. */
  status: number | null = null;
  readonly closed: Promise<unknown>;

  constructor(private readonly child: ChildProcess) {
    for (const stream of [child.stdout, child.stderr])
      stream?.on('data', (text) => {
        this.output += String(text);
      });
    this.closed = once(child, 'close').then(() => {
      this.status = child.exitCode ?? 1;
    });
  }

  /** Waits until a daemon says this. */
  async prints(text: string): Promise<void> {
    await eventually(`“${text}”`, () => {
      this.assertAlive();
      return this.output.includes(text) || null;
    });
  }

  assertAlive(): void {
    if (this.status !== null)
      throw new Error(`A daemon stopped: ${this.output.match(/(fatal|error)\W .*/gi)?.join('; ')}`);
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    if (this.status === null && this.child.pid) process.kill(-this.child.pid, signal);
    await this.closed;
  }
}

/** Namespaces for one case, with only a loopback network. `folder` appears inside as /run/case, and Slurm's prefix and `tools` at their own paths. */
export class Sandbox {
  private constructor(
    readonly slurm: Installed,
    readonly folder: string,
    private readonly first: ChildProcess,
  ) {}

  static async open(slurm: Installed, tools?: string): Promise<Sandbox> {
    const { root, prefix } = slurm;
    const folder = mkdtempSync(join(tmpdir(), 'stepscope-case-'));
    // The case's users read their configuration here.
    chmodSync(folder, 0o755);
    for (const name of ['passwd', 'group']) copyFileSync(join(root, 'etc', name), join(folder, name));
    for (const name of ['etc', 'kernel', 'logs']) mkdirSync(join(folder, name));
    writeFileSync(join(folder, 'hosts'), '127.0.0.1 login\n');
    const lent = [prefix, tools].filter((path) => typeof path === 'string');
    const boot = ['--pid', '--kill-child', 'sh', join(GUEST, 'boot.sh'), root, folder, ...lent];
    const first = spawn('unshare', [...SHARED_NAMESPACES, ...boot], { env: { PATH } });
    const watched = new Process(first);
    await eventually('a sandbox', () => {
      if (watched.status !== null) throw new Error(`No sandbox: ${watched.output}`);
      return watched.output.includes('ready') || null;
    });
    return new Sandbox(slurm, folder, first);
  }

  start(line: string): Process {
    const { pid } = this.first;
    const enter = [`--target=${pid}`, ...SHARED_NAMESPACES, `--pid=/proc/${pid}/ns/pid_for_children`];
    const { root, prefix } = this.slurm;
    const shell = ['chroot', root, 'sh', '-fc', `cd /etc/slurm; ${line}`];
    const env = { PATH: prefix === null ? PATH : `${prefix}/sbin:${prefix}/bin:${PATH}` };
    return new Process(
      spawn('nsenter', [...enter, ...shell], { env, stdio: ['ignore', 'pipe', 'pipe'], detached: true }),
    );
  }

  async run(line: string): Promise<Process> {
    const started = this.start(line);
    await started.closed;
    return started;
  }

  read(path: string): string {
    return readFileSync(join(this.folder, path), 'utf8');
  }

  async close(): Promise<void> {
    this.first.stdin?.end();
    if (this.first.exitCode === null) await once(this.first, 'exit');
    rmSync(this.folder, { recursive: true, force: true });
  }
}
