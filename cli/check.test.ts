import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { Command } from 'commander';
import { applyPatch, parsePatch } from 'diff';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { addCheckCommand } from './check';

function check(files: Record<string, string | Buffer>, ...options: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'stepscope-check-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const [out, err] = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, 'write').mockReturnValue(true));
  vi.clearAllMocks();
  process.exitCode = undefined;
  const program = new Command().exitOverride();
  addCheckCommand(program);
  program.parse(['check', folder, ...options], { from: 'user' });
  const [stdout = '', stderr = ''] = [out, err].map((spy) =>
    spy?.mock.calls
      .map(([text]) => text)
      .join('')
      .replaceAll(folder, '.')
      .replace(/^\.\S*/gm, (path) => path.replaceAll(sep, '/')),
  );
  return { stdout, stderr, status: process.exitCode ?? 0 };
}

afterEach(() => {
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

const SLURM_CONF =
  'GresTypes=gpu\nDefMemPerCPU=1\nInclude /etc/slurm/conf.d/nodes.conf\nPartitionName=p Nodes=ALL Default=YES\n';
const NODES = 'NodeName=g[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=64 Gres=gpu:1\n';

it('names the file, line, cause and fix of an error', () => {
  const gres = Buffer.from(
    '\uFEFFroot@head:~# cat gres.conf\r\nName=gpu File=/dev/nvidia0 Cores=0-3,8-11\r\n',
    'utf16le',
  );
  const { stdout, status } = check({ 'slurm.conf': SLURM_CONF, 'conf.d/nodes.conf': NODES, 'gres.conf': gres });
  expect(stdout).toMatch(/^\.\/gres\.conf:2: error: Cores=0-3,8-11 goes past .* Fix: Set Cores=0-3\.$/m);
  expect(status).toBe(1);
});

it('passes a sound folder, and writes JSON', () => {
  const { stdout, status } = check(
    { 'slurm.conf': SLURM_CONF, 'nodes.conf': NODES, 'gres.conf': 'Name=gpu File=/dev/nvidia0 Cores=0-3\n' },
    '--json',
  );
  expect(JSON.parse(stdout)).toEqual({
    slurm: '26.05',
    accepted: true,
    totals: { nodes: 2, cores: 16, gpus: 2, partitions: 1 },
    findings: [],
  });
  expect(status).toBe(0);
});

it('says so where there is no slurm.conf', () => {
  expect(() => check({ 'gres.conf': '' })).toThrow('There is no slurm.conf in');
});

const GRES_CONF = 'Name=gpu File=/dev/nvidia0 Cores=0-3\n';
const SOUND = { 'slurm.conf': SLURM_CONF, 'conf.d/nodes.conf': NODES, 'gres.conf': GRES_CONF };
const withSettings = (lines: string) => ({ ...SOUND, 'slurm.conf': lines + SLURM_CONF });
const codesOf = (files: Record<string, string | Buffer>, ...options: string[]) =>
  (JSON.parse(check(files, '--json', ...options).stdout) as { findings: { code: string }[] }).findings.map(
    ({ code }) => code,
  );

it('lists the files that it did not read', () => {
  const files = { ...SOUND, 'acct_gather.conf': '', 'old/gres.conf': '', README: '' };
  expect(check(files).stdout).toMatch(/^Not read: acct_gather\.conf, old\/gres\.conf\.$/m);
});

it.each([
  ['a byte order mark', withSettings('\uFEFF# ours\n'), 'byte-order-mark'],
  ['UTF-16', { ...SOUND, 'gres.conf': Buffer.from(`\uFEFF${GRES_CONF}`, 'utf16le') }, 'wrong-encoding'],
  ['a Lua plugin without its script', withSettings('JobSubmitPlugins=lua\n'), 'file-missing'],
  ['an Include of a file that is not there', withSettings('Include more.conf\n'), 'file-missing'],
  ['a whole slurm.conf without ClusterName', withSettings('SlurmUser=slurm\nSlurmctldHost=a\n'), 'key-missing'],
])('refuses %s, and reads the cluster all the same', (_, files, code) => {
  const { stdout, status } = check(files, '--json');
  const { findings, ...rest } = JSON.parse(stdout) as { findings: { severity: string }[] };
  expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([{ code }]);
  expect([rest, status]).toMatchObject([{ accepted: false, totals: { nodes: 2, gpus: 2 } }, 1]);
});

it('names the encoding first for UTF-16 without a byte order mark', () => {
  const { stdout, status } = check({ ...SOUND, 'gres.conf': Buffer.from(GRES_CONF, 'utf16le') });
  expect(stdout).toMatch(/^\.\/gres\.conf:1: error: The file holds NUL bytes.*\[wrong-encoding\]/);
  expect(status).toBe(1);
});

it('accepts a cluster of dynamic nodes', () => {
  const text = 'MaxNodeCount=64\nNodeSet=g Feature=gpu\nPartitionName=p Nodes=g Default=YES\n';
  expect(check({ 'slurm.conf': text }, '--fail-on', 'warning').status).toBe(0);
});

it('does not take what an unread Include may define for missing', () => {
  const text = `Include /opt/absent/more.conf\nPartitionName=q Nodes=z1 QOS=low\n`;
  expect(check(withSettings(text)).status).toBe(0);
});

it('does not speak for Slurm past a limit of its own, and lets no waiver pass that', () => {
  const files = { ...SOUND, 'conf.d/nodes.conf': 'NodeName=g1 CPUs=16384 Gres=gpu:1\n' };
  const { stdout, status } = check(files, '--waive', 'node-too-large');
  expect([stdout, status]).toEqual([expect.stringContaining('Slurm may accept it'), 1]);
  expect(JSON.parse(check(files, '--json').stdout)).toMatchObject({
    accepted: null,
    findings: [{ code: 'node-too-large' }],
  });
});

it('fails on a warning only when asked, unless it is waived', () => {
  const files = withSettings('KillWait=1\nKillWait=2\n');
  expect(check(files).status).toBe(0);
  expect(check(files, '--fail-on', 'warning').status).toBe(1);
  expect(check(files, '--fail-on', 'warning', '--waive', 'repeated-key,repeatd')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('0 warnings, 0 not modelled, 1 waived'),
    stderr: 'stepscope: --waive repeatd waives nothing here.\n',
  });
});

it('lets no flood of waived errors hide another', () => {
  const files = withSettings(`${'Foo=1\n'.repeat(600)}KillWait=x\n`);
  expect(check(files, '--waive', 'unknown-key')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('KillWait'),
  });
});

describe('a gres.conf for each node', () => {
  const files = { ...SOUND, 'gres.conf': `NodeName=g1 ${GRES_CONF}`, 'gres/g2.conf': GRES_CONF, 'gres/z.conf': 'x' };

  it.each(['g2=gres/g2.conf', 'gres/%n.conf'])('is named by %s', (option) => {
    expect(codesOf(files)).toEqual(['gres-count-low']);
    expect(codesOf(files, '--gres-conf', option)).toEqual([]);
    expect(check(files, '--gres-conf', option).stdout).toContain('Not read: gres/z.conf.');
  });

  it('replaces the shared one, and has its own findings', () => {
    const own = { ...SOUND, 'nodes/g2/gres.conf': GRES_CONF.replace('0-3', '0') };
    expect(check(own, '--gres-conf', 'nodes/%n/gres.conf').stdout).toMatch(
      /^\.\/nodes\/g2\/gres\.conf:1: error: Cores=0 .*\n[^\n]*1 error/,
    );
  });

  it('must exist, and name a node', () => {
    expect(() => check(files, '--gres-conf', 'none/%n.conf')).toThrow('no such file');
    expect(() => check(files, '--gres-conf', 'z=gres/z.conf')).toThrow('names no node');
  });
});

describe('--fix', () => {
  it('prints a diff against the files as they are saved, and says what is left', () => {
    const files: Record<string, string> = {
      ...SOUND,
      'slurm.conf': `\uFEFFSelectType=select/cons_res\nKilWait=3\n${SLURM_CONF}`.replaceAll('\n', '\r\n'),
      'conf.d/nodes.conf': `CacheGroups=0\n${NODES}`,
    };
    const { stdout, stderr, status } = check(files, '--fix');
    const patched = parsePatch(stdout).map((patch) => {
      const name = patch.oldFileName?.slice(2) ?? '';
      return [name, applyPatch(files[name] ?? '', patch, { autoConvertLineEndings: false })];
    });
    expect(Object.fromEntries(patched)).toEqual({
      'slurm.conf': `SelectType=select/cons_tres\nKilWait=3\n${SLURM_CONF}`.replaceAll('\n', '\r\n'),
      'conf.d/nodes.conf': NODES,
    });
    expect([stderr, status]).toEqual([expect.stringMatching(/applied:\n.*slurm\.conf:2: error: .*KilWait/), 1]);
  });

  it('prints nothing for files that need nothing', () => {
    expect(check(SOUND, '--fix')).toMatchObject({ stdout: '', status: 0 });
  });
});

it('writes SARIF, in which the files’ text stays text', () => {
  const { stdout, status } = check(withSettings('KillWait=[a](b){0}\n'), '--sarif', '--waive', 'bad-value');
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Stepscope', rules: [{ id: 'bad-value' }] } },
        results: [
          {
            ruleId: 'bad-value',
            level: 'error',
            message: { text: expect.stringContaining('\\[a\\](b){{0}}') },
            locations: [{ physicalLocation: { region: { startLine: 1 } } }],
            suppressions: [{ kind: 'external' }],
          },
        ],
      },
    ],
  });
});
