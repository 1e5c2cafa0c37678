// Runs before anything is installed, so it is plain JavaScript and uses only Node.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);

function read(path) {
  try {
    return JSON.parse(readFileSync(new URL(path, root), 'utf8'));
  } catch {
    return null;
  }
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Stepscope needs Node.js 20.19 or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

const { packages } = read('package-lock.json');
const needed = Object.keys({ ...packages[''].dependencies, ...packages[''].devDependencies });
const isInstalled = (folder) => read(`${folder}/package.json`)?.version === packages[folder].version;

if (!needed.every((name) => isInstalled(`node_modules/${name}`))) {
  console.error('Installing dependencies…');
  const command = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error';
  process.exitCode = spawnSync(command, { cwd: root, shell: true, stdio: 'inherit' }).status ?? 1;
}
