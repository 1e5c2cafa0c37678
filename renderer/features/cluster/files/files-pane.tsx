import { EditorView } from '@codemirror/view';
import { Download, LayoutGrid, Upload } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { useEffect, useMemo, useState, type ReactElement } from 'react';
import {
  TOPOLOGY_CONF,
  TOPOLOGY_FILES,
  TOPOLOGY_YAML,
  unique,
  type ClusterDescription,
  type NodeKind,
  type TopologySummary,
} from '../../../../core/app';
import { host } from '../../../host';
import { attempt } from '../../../state/notices';
import { getApp, useApp } from '../../../state/store';
import { Button } from '../../../ui/button';
import { CodeEditor } from '../../../ui/code-editor';
import { Menu, type MenuGroups } from '../../../ui/menu';
import { setCluster, setEditor, useEditor } from '../editor-state';
import { previewImport, useImport } from '../import-state';
import { lineOfSelection, selectByLine } from '../racks/picking';
import { FindingList } from './finding-list';
import { keyHelp } from './key-help';

interface FilesPaneProps {
  readonly description: ClusterDescription;
  /** Whether the description is of the text on show, so that its spans can be trusted. */
  readonly fresh: boolean;
  readonly kind: NodeKind | undefined;
  /** The one that is drawn, if any is. */
  readonly topology: TopologySummary | undefined;
}

const open = (what: 'files' | 'folder'): void =>
  attempt(async () => {
    const files = await host.openFiles(what);
    if (files.length > 0) await previewImport(files);
  });

const IMPORTS: MenuGroups = () => [
  [
    { label: 'A folder…', hint: '/etc/slurm', run: () => open('folder') },
    { label: 'Files…', hint: 'configuration or hardware', run: () => open('files') },
    { label: 'Pasted text…', hint: 'scontrol, lscpu, nvidia-smi', run: () => setEditor({ dialog: 'paste' }) },
  ],
];

function retype(file: string, text: string): void {
  const { cluster } = getApp().plan;
  const files = { ...cluster.files, [file]: text };
  // Slurm stops at an empty topology.yaml, so to empty it is to delete it.
  const kept = Object.entries(files).filter(([name, own]) => name !== TOPOLOGY_YAML || own !== '');
  setCluster({ ...cluster, files: Object.fromEntries(kept) }, `typing in ${file}`);
}

export function FilesPane({ description, fresh, kind, topology }: FilesPaneProps): ReactElement {
  const files = useApp(({ plan }) => plan.cluster.files);
  const { file: wanted, line, device, unit, cursor } = useEditor();
  // Once an import's findings have taken their room, the list starts at its top and the editor finds its line again.
  const { applied } = useImport();
  const [shownImport, setShownImport] = useState(applied);
  if (fresh && shownImport !== applied) setShownImport(applied);
  const toWrite = topology
    ? [TOPOLOGY_FILES.includes(wanted) ? wanted : (description.topologies.file ?? TOPOLOGY_CONF)]
    : [];
  const names = unique(['slurm.conf', 'gres.conf', 'cgroup.conf', ...Object.keys(files), ...toWrite]);
  const file = names.includes(wanted) ? wanted : 'slurm.conf';
  const diagnostics = useMemo(
    () => description.findings.filter((finding) => finding.file === file),
    [description, file],
  );
  const inNode = device === null ? kind?.line : kind?.deviceLines[device];
  const place = topology ? lineOfSelection(topology, unit, cursor) : inNode;
  // Each description brings a new `place`, so a line that an edit has rewritten is marked again.
  const markedLines = useMemo(
    () => (line !== null ? [line] : place?.file === file ? [place.line] : []),
    [line, place, file],
  );
  const inUse = description.topologies.file;
  useEffect(() => {
    const isTyped = document.activeElement?.closest('.cm-editor');
    if (inUse !== null && !isTyped && TOPOLOGY_FILES.includes(useEditor.getState().file)) setEditor({ file: inUse });
  }, [inUse]);
  const hasErrors = (name: string): boolean =>
    description.findings.some((finding) => finding.file === name && finding.severity === 'error');

  return (
    <section className="cluster-files" aria-label="Configuration">
      <header className="pane-head">
        <h2 className="eyebrow grow">Files</h2>
        <Button small look="quiet" icon={LayoutGrid} onClick={() => setEditor({ dialog: 'presets' })}>
          Presets
        </Button>
        <Menu groups={IMPORTS}>
          <Button small look="quiet" icon={Upload}>
            Import
          </Button>
        </Menu>
        <Button small icon={Download} onClick={() => setEditor({ dialog: 'export' })}>
          Export
        </Button>
      </header>
      <Tabs.Root className="cluster-texts" value={file} onValueChange={(name) => setEditor({ file: name, line: null })}>
        <Tabs.List aria-label="Files">
          {names.map((name) => (
            <Tabs.Trigger key={name} value={name} data-errors={hasErrors(name)}>
              {name}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <Tabs.Content value={file} tabIndex={-1}>
          <CodeEditor
            key={`${shownImport} ${file}`}
            label={file}
            value={files[file] ?? ''}
            placeholder="Empty"
            extensions={[
              EditorView.lineWrapping,
              file.endsWith('.conf') && file !== 'site-defaults.conf' ? keyHelp(file) : [],
            ]}
            {...{ diagnostics, markedLines }}
            language={file === TOPOLOGY_YAML ? 'yaml' : 'slurm'}
            onCursorLine={(at) => topology && selectByLine(topology, file, at)}
            onChange={(text) => retype(file, text)}
          />
        </Tabs.Content>
      </Tabs.Root>
      <FindingList key={shownImport} description={description} fresh={fresh} />
    </section>
  );
}
