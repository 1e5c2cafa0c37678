import { Moon, Presentation, Redo2, Search, Sun, Undo2 } from 'lucide-react';
import { Tabs } from 'radix-ui';
import type { MouseEvent, ReactElement } from 'react';
import { colourOf } from '../../core/app';
import { changePlan, redo, undo } from '../state/document';
import { getApp, setApp, useApp } from '../state/store';
import { IconButton } from '../ui/button';
import { CommitInput } from '../ui/fields';
import { runAction, TAB_NAMES } from './actions';
import { FileMenu } from './file-menu';
import { ReleaseMenu } from './release-menu';

/** The tabs focus themselves by script on a press, which would draw the keyboard's ring. */
const focusWithoutRing = ({ currentTarget }: MouseEvent<HTMLElement>): void =>
  currentTarget.focus({ focusVisible: false });

function Logo(): ReactElement {
  return (
    <svg className="logo" viewBox="0 0 20 20" aria-hidden>
      {[0, 1, 2].map((cell) => (
        <rect
          key={cell}
          x={(cell % 2) * 11}
          y={cell < 2 ? 0 : 11}
          width="9"
          height="9"
          rx="2.4"
          fill={colourOf(cell).fill}
        />
      ))}
      <rect x="11.7" y="11.7" width="7.6" height="7.6" rx="1.9" fill="none" stroke="var(--edge)" strokeWidth="1.4" />
    </svg>
  );
}

export function TopBar(): ReactElement {
  const title = useApp(({ plan }) => plan.title);
  const unsaved = useApp(({ plan, saved }) => plan !== saved);
  const canUndo = useApp(({ past }) => past.length > 0);
  const canRedo = useApp(({ future }) => future.length > 0);
  const dark = useApp(({ theme }) => theme === 'dark');
  const presenting = useApp((state) => state.presenting);
  return (
    <header className="top-bar">
      <div className="row">
        <h1 className="row">
          <Logo />
          <span className="unseen">Stepscope</span>
        </h1>
        <FileMenu />
        <CommitInput
          className="plan-title clip"
          aria-label="Plan title"
          title={title}
          value={title}
          onCommit={(text) => changePlan({ ...getApp().plan, title: text.trim() || title })}
        />
        {unsaved && <span className="muted">Edited</span>}
      </div>
      <Tabs.List className="segmented" aria-label="Views">
        {TAB_NAMES.map(([tab, label]) => (
          <Tabs.Trigger key={tab} value={tab} onMouseDown={focusWithoutRing}>
            {label}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <div className="row top-tools">
        <IconButton label="Undo" icon={Undo2} disabled={!canUndo} onClick={undo} />
        <IconButton label="Redo" icon={Redo2} disabled={!canRedo} onClick={redo} />
        <IconButton label="Search actions" icon={Search} onClick={() => setApp({ dialog: 'palette' })} />
        <IconButton
          label="Present"
          icon={Presentation}
          aria-pressed={presenting}
          onClick={() => runAction('present')}
        />
        <IconButton
          label={dark ? 'Light theme' : 'Dark theme'}
          icon={dark ? Sun : Moon}
          onClick={() => runAction('theme')}
        />
        <ReleaseMenu />
      </div>
    </header>
  );
}
