import {
  baseName,
  editCommands,
  endingsOf,
  FileGatherer,
  folderOf,
  isShellScript,
  namesIn,
  passwordNotice,
  scriptInFile,
  withFile,
  type CommandId,
  type Files,
  type GivenFile,
  type Plan,
  type RunCommand,
} from '../../core/app';
import type { RemoteService } from '../host/host';
import { whileBusy } from './activity';
import { addScript, planWithScript } from './commands';
import { changeCommands, undoOf } from './document';
import { notify } from './notices';
import { service } from './service';
import { getApp, setApp } from './store';

/** Files that are chosen one by one have no folders, and those of a folder may lie above the script. */
function findOffered(offered: readonly GivenFile[], path: string, folder = ''): GivenFile | undefined {
  const names = endingsOf(path).flatMap((ending) => [folder + ending, ending]);
  return names.flatMap((name) => offered.find((file) => file.name === name) ?? [])[0];
}

function gathererOf(files: Files, offered: readonly GivenFile[], folder?: string): FileGatherer {
  return new FileGatherer(files, (path) => {
    const file = findOffered(offered, path, folder);
    return file ? { ok: true, value: file.text } : null;
  });
}

async function gather(
  gatherer: FileGatherer,
  id: CommandId,
  planWith: (files: Files) => Plan,
  worker = service,
): Promise<void> {
  for (let isNew = true; isNew;) {
    const plan = await worker.fitPlan({ plan: planWith(gatherer.files) });
    isNew = gatherer.take(await worker.listWantedFiles({ plan, id }));
  }
  for (const [name, problem] of gatherer.refused) notify(`${name} was not read: ${problem}.`, 'error');
}

const unlessEmpty = (files: Files): Files | undefined => (Object.keys(files).length > 0 ? files : undefined);

function tellOfPasswords(files: Files): void {
  const passwords = passwordNotice(Object.entries(files).map(([name, text]) => ({ name, text })));
  if (passwords !== null) notify(passwords);
}

/** Those of the `offered` files that a script reads. `planWith` gives a plan that submits it. */
export async function filesFor(
  { name, text }: GivenFile,
  offered: readonly GivenFile[],
  planWith: (files: Files) => Plan,
  worker?: RemoteService,
): Promise<Files> {
  const others = offered.filter((file) => file.name !== name);
  const folder = folderOf(name);
  const gatherer = gathererOf({}, others, folder);
  const added = planWith({}).commands.findLast((command) => command.kind === 'run' && command.script === text);
  if (!added || others.length === 0) return {};
  await gather(gatherer, added.id, planWith, worker);
  // A job that is refused reads nothing, but needs its wrappers once it has been put right.
  const [named, taken] = [namesIn(text), Object.keys(gatherer.files).map(baseName)];
  const unread = others.filter((file) => named.has(baseName(file.name)) && !taken.includes(baseName(file.name)));
  const paths = unread.filter((file) => isShellScript(file.text) || file.name.endsWith('.sh')).map((file) => file.name);
  gatherer.take(paths.map((path) => ({ path: path.replace(folder, ''), isNeeded: true })));
  return gatherer.files;
}

/** Submits each script with those of the `offered` files that it reads. */
export async function addScripts(scripts: readonly GivenFile[], offered: readonly GivenFile[]): Promise<void> {
  for (const { name, text: saved } of scripts) {
    const text = scriptInFile(saved);
    const planWith = (files: Files): Plan => planWithScript(getApp(), baseName(name), text, files);
    const files = await whileBusy(filesFor({ name, text }, offered, planWith));
    addScript(baseName(name), text, unlessEmpty(files));
    tellOfPasswords({ [name]: text, ...files });
  }
}

async function offerTo({ id, files: before = {} }: RunCommand, offered: readonly GivenFile[]): Promise<boolean> {
  const kept = Object.entries(before).filter(([path]) => !findOffered(offered, path));
  const gatherer = gathererOf(Object.fromEntries(kept), offered);
  gatherer.take(Object.keys(before).map((path) => ({ path, isNeeded: true })));
  await gather(gatherer, id, (files) => {
    const edited = editCommands(getApp().plan, { kind: 'edit', id, files });
    return edited.ok ? edited.value.plan : getApp().plan;
  });
  const taken = Object.entries(gatherer.files).filter(([path]) => findOffered(offered, path));
  if (taken.length === 0) return gatherer.refused.size > 0;
  changeCommands({ kind: 'edit', id, files: { ...before, ...gatherer.files } });
  setApp({ tab: 'run', script: id });
  notify(`The script now reads ${taken.map(([path]) => path).join(', ')}.`, 'info', undoOf());
  tellOfPasswords(Object.fromEntries(taken));
  return true;
}

/** Gives files to the plan's scripts that ask for them, or that have an older copy. False where none does. */
export async function offerFiles(offered: readonly GivenFile[]): Promise<boolean> {
  const { plan, script } = getApp();
  const scripts = plan.commands.filter((command) => command.kind === 'run').filter((own) => own.script !== undefined);
  // Two scripts can each have their own env.sh, so the one that is open comes first.
  for (const command of scripts.toSorted((a, b) => Number(b.id === script) - Number(a.id === script)))
    if (await whileBusy(offerTo(command, offered))) return true;
  return false;
}

/** Null removes the file. */
export function setScriptFile({ id, files = {} }: RunCommand, path: string, text: string | null): void {
  if (text === null) {
    const others = Object.fromEntries(Object.entries(files).filter(([name]) => name !== path));
    changeCommands({ kind: 'edit', id, files: unlessEmpty(others) });
    return;
  }
  const changed = withFile(files, path, text);
  if (changed.ok) changeCommands({ kind: 'edit', id, files: changed.value }, `file ${id} ${path}`);
  else notify(`${path} was not taken: ${changed.problem}.`, 'error');
}
