import './assumptions.css';
import { ChevronDown, ChevronRight, RotateCcw } from 'lucide-react';
import { useMemo, useState, type ReactElement } from 'react';
import { assumptionsOf, type ListedAssumption } from '../../../core/app';
import { whileBusy } from '../../state/activity';
import { changePlan } from '../../state/document';
import { asFitted } from '../../state/fitting';
import { attempt, notify } from '../../state/notices';
import { service } from '../../state/service';
import { getApp, setApp, useApp } from '../../state/store';
import { Button, IconButton, Tip } from '../../ui/button';
import { CommitInput } from '../../ui/fields';
import { Menu, type MenuGroups } from '../../ui/menu';

type Values = Readonly<Record<string, string | null>>;

async function assume(values: Values): Promise<void> {
  const { plan } = getApp();
  const assumed = await service.assume({ plan, values });
  // The plan may have moved on while the answer was worked out.
  if (getApp().plan !== asFitted(plan)) return assume(values);
  if (assumed.ok) changePlan({ ...getApp().plan, cluster: assumed.value.cluster });
  else notify(assumed.problem, 'error');
}

const choose = (values: Values): void => attempt(() => whileBusy(assume(values)));

function Control({ assumption }: { assumption: ListedAssumption }): ReactElement {
  const { key, label, value, choices } = assumption;
  if (key === null) return <span className="assumption-value clip">{value}</span>;
  if (!choices)
    return (
      <CommitInput
        aria-label={label}
        value={value}
        placeholder="left out"
        onCommit={(text) => choose({ [key]: text.trim() || null })}
      />
    );
  return (
    <select
      className="input"
      aria-label={label}
      value={value}
      onChange={({ target }) => choose({ [key]: target.value })}
    >
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}

function Item({ assumption }: { assumption: ListedAssumption }): ReactElement {
  const { kind, label, value, text, chosen } = assumption;
  // These make up for something that the script lacks, which its author may want to know.
  const makesUp = kind === 'placeholder' || kind === 'gpu-type' || (kind === 'setting' && value === 'yes' && !chosen);
  return (
    <Tip text={text}>
      <li className={`assumption ${chosen ? 'chosen' : ''}`}>
        <label>
          <span className={`clip ${makesUp ? 'warning' : 'muted'}`}>{label}</span>
          <Control assumption={assumption} />
        </label>
        <span className="unseen">{text}</span>
      </li>
    </Tip>
  );
}

/** What the answer takes for granted about the cluster, each beside the field that changes it. */
export function AssumptionsPane({ onImport }: { onImport: (what: 'folder' | 'files') => void }): ReactElement | null {
  const cluster = useApp(({ plan }) => plan.cluster);
  const assumptions = useMemo(() => assumptionsOf(cluster), [cluster]);
  const [open, setOpen] = useState(true);
  if (assumptions.length === 0) return null;
  const chosen = Object.keys(cluster.fit?.chosen ?? {});
  const own: MenuGroups = () => [
    [
      { label: 'Import its configuration folder…', run: () => onImport('folder') },
      { label: 'Import slurm.conf or a listing…', run: () => onImport('files') },
      { label: 'Draw it, or take a preset', hint: 'Cluster tab', run: () => setApp({ tab: 'cluster' }) },
    ],
  ];
  return (
    <section className="assumptions" aria-label="Assumptions">
      <header className="row">
        <Button
          look="quiet"
          small
          icon={open ? ChevronDown : ChevronRight}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          <span className="eyebrow">Assumed</span>
          {!open && assumptions.length}
        </Button>
        <span className="grow" />
        {chosen.length > 0 && (
          <IconButton
            small
            label="Take back my values"
            icon={RotateCcw}
            onClick={() => choose(Object.fromEntries(chosen.map((key) => [key, null])))}
          />
        )}
        <Menu groups={own}>
          <Button look="quiet" small>
            Use my cluster
            <ChevronDown aria-hidden />
          </Button>
        </Menu>
      </header>
      {open && (
        <ul>
          {assumptions.map((assumption) => (
            <Item key={assumption.key ?? assumption.text} assumption={assumption} />
          ))}
        </ul>
      )}
    </section>
  );
}
