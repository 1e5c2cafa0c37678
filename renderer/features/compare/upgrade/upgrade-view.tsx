import { Download } from 'lucide-react';
import { useMemo, useState, type ReactElement, type ReactNode } from 'react';
import { counted, countLines, headlineOf, HOW_PLAYED, upgradePage } from '../../../../core/app';
import { host } from '../../../host';
import { attempt, notify } from '../../../state/notices';
import { service } from '../../../state/service';
import { useApp } from '../../../state/store';
import { Backticks } from '../../../ui/backticks';
import { Button } from '../../../ui/button';
import { Empty } from '../../../ui/fields';
import { setCompare } from '../compare-state';
import { Progress } from '../progress';
import { CausePart } from './cause-part';
import { ConfigurationPart } from './configuration-part';
import { OtherCauses, ScriptsPart } from './unchanged-parts';
import { releasesFor, useUpgrade } from './upgrade-state';
import { planOf, useReport, type Reported } from './use-report';
import './upgrade.css';

interface Entry {
  readonly id: string;
  readonly label: string;
  readonly count: number | null;
  readonly part: ReactNode;
}

/** What changes comes first, so that it is on show with no click. */
function entriesOf(reported: Reported): { changes: Entry[]; rest: Entry[] } {
  const { groups, configuration, otherCauses, scripts, from, to } = reported.report;
  const needsWork = configuration !== null && (configuration.diff !== '' || configuration.left.length > 0);
  const part = needsWork && <ConfigurationPart {...{ configuration, to }} />;
  const changes = groups.map((group) => ({
    id: group.cause.id,
    label: group.cause.title,
    count: group.scripts.length,
    part: <CausePart key={group.cause.id} {...{ reported, group }} />,
  }));
  const rest = countLines(reported.report)
    .filter(({ status }) => status !== 'changed')
    .map(({ status, count, words }) => ({
      id: status,
      label: words,
      count,
      part: <ScriptsPart title={words} scripts={scripts.filter((one) => one.status === status)} />,
    }));
  const others = {
    id: 'others',
    label: 'What else changes in Slurm',
    count: otherCauses.length,
    part: <OtherCauses causes={otherCauses} {...{ from, to }} />,
  };
  return {
    changes: part ? [{ id: 'files', label: 'The configuration’s files', count: null, part }, ...changes] : changes,
    rest: otherCauses.length > 0 ? [...rest, others] : rest,
  };
}

async function savePage({ plan, report, judged }: Reported): Promise<void> {
  const examples = await Promise.all(
    report.groups.map(({ example }) => planOf(service, plan, judged[example.script]?.added ?? null)),
  );
  const data = upgradePage(await service.shareUpgrade({ report, examples }));
  await host.exportFiles([{ name: `slurm-${report.from}-to-${report.to}.html`, data }]);
}

function Results({ reported }: { reported: Reported }): ReactElement {
  const { changes, rest } = useMemo(() => entriesOf(reported), [reported]);
  const [picked, setPicked] = useState<string | null>(null);
  const all = [...changes, ...rest];
  const shown = all.find(({ id }) => id === picked) ?? all[0];
  const buttonOf = ({ id, label, count }: Entry): ReactElement => (
    <button
      key={id}
      type="button"
      className="row upgrade-entry"
      aria-current={id === shown?.id}
      onClick={() => setPicked(id)}
    >
      <span className="grow">
        <Backticks text={label} />
      </span>
      {count !== null && <span className="badge">{count}</span>}
    </button>
  );
  return (
    <>
      <nav className="stack upgrade-list" aria-label="Upgrade">
        <p role="status">{headlineOf(reported.report)}</p>
        {reported.judged.length === 0 && <p className="muted">Add your users’ scripts to see which of them change.</p>}
        {reported.report.groups.length > 0 && (
          <Button small icon={Download} onClick={() => attempt(() => savePage(reported))}>
            Save a page for users
          </Button>
        )}
        {changes.length > 0 && <h2 className="eyebrow">What changes</h2>}
        {changes.map(buttonOf)}
        {rest.length > 0 && <h2 className="eyebrow">The rest</h2>}
        {rest.map(buttonOf)}
        {reported.judged.length > 0 && <p className="muted compare-note">{HOW_PLAYED}</p>}
      </nav>
      {shown?.part}
    </>
  );
}

export function UpgradeView(): ReactElement {
  const whole = useApp((state) => state.plan);
  const plan = useMemo(() => ({ ...whole, variants: undefined, workload: undefined }), [whole]);
  const state = useUpgrade();
  const { scripts } = state;
  const { value, fresh, failure, done } = useReport(plan, releasesFor(plan, state), scripts);
  const text = scripts.length > 0 ? `Playing script ${done + 1} of ${scripts.length}…` : 'Playing…';
  function stop(): void {
    if (scripts.length === 0) return setCompare({ view: 'variants' });
    useUpgrade.setState({ scripts: scripts.slice(0, done) });
    notify(`Stopped. The report leaves out ${counted(scripts.length - done, 'script')}.`);
  }
  return (
    <div className="upgrade" aria-busy={!fresh}>
      {value && <Results reported={value} />}
      {!fresh && (
        <div className={`card compare-status ${failure === null ? 'under-way' : ''}`} role="status">
          {failure === null ? (
            <Progress label="Upgrade" {...{ text, done }} total={scripts.length} onCancel={stop} />
          ) : (
            <Empty text={failure} />
          )}
        </div>
      )}
    </div>
  );
}
