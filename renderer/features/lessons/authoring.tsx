import { CircleHelp, Download, Play, Plus, Presentation, Trash2, X } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import type { Plan, PlanCommand, Question } from '../../../core/app';
import { changePlan } from '../../state/document';
import { showExport } from '../../state/export-choice';
import { becomeAuthor } from '../../state/origin';
import { getApp, setApp, useApp } from '../../state/store';
import { Button, IconButton } from '../../ui/button';
import { Empty, Field } from '../../ui/fields';
import { onFirstClick } from '../../ui/first-click';
import { rehearse } from './open-lesson';
import { lineOf } from './slides';

/** As many as there are number keys to answer with. */
const MOST_CHOICES = 9;
const PAGE = 50;

const NEW_QUESTION: Question = { text: 'What will happen?', choices: ['It starts', 'It waits'], answer: 0 };

function describe(change: Partial<Pick<Plan, 'title' | 'description'>>): void {
  becomeAuthor();
  changePlan({ ...getApp().plan, ...change }, `lesson ${Object.keys(change).join()}`);
}

/** Keystrokes under one `field` undo together. */
function annotate({ id }: PlanCommand, change: Pick<PlanCommand, 'caption' | 'question'>, field = ''): void {
  const { plan } = getApp();
  const commands = plan.commands.map((command) => (command.id === id ? { ...command, ...change } : command));
  becomeAuthor();
  changePlan({ ...plan, commands }, field && `lesson ${id} ${field}`);
}

function QuestionForm({ command, question }: { command: PlanCommand; question: Question }): ReactElement {
  const { text, choices, answer } = question;
  const change = (part: Partial<Question>, field?: string): void =>
    annotate(command, { question: { ...question, ...part } }, field);
  const remove = (place: number): void =>
    change({ choices: choices.toSpliced(place, 1), answer: answer === place ? 0 : answer - Number(answer > place) });
  return (
    <div className="lesson-question-form stack">
      <Field label="Question, asked before it is played">
        <input className="input" value={text} onChange={({ target }) => change({ text: target.value }, 'question')} />
      </Field>
      {choices.map((choice, place) => (
        <div key={place} className="row">
          <input
            type="radio"
            name={`answer ${command.id}`}
            aria-label={`Choice ${place + 1} is right`}
            checked={answer === place}
            onChange={() => change({ answer: place })}
          />
          <input
            className="input grow"
            aria-label={`Choice ${place + 1}`}
            value={choice}
            onChange={({ target }) => change({ choices: choices.with(place, target.value) }, `choice ${place}`)}
          />
          <IconButton
            label={`Remove choice ${place + 1}`}
            icon={X}
            disabled={choices.length <= 2}
            onClick={onFirstClick(() => remove(place))}
          />
        </div>
      ))}
      <div className="row">
        <Button
          small
          icon={Plus}
          disabled={choices.length >= MOST_CHOICES}
          onClick={() => change({ choices: [...choices, ''] })}
        >
          Add a choice
        </Button>
        <span className="muted grow">Mark the right one.</span>
        <Button small look="quiet" icon={Trash2} onClick={() => annotate(command, { question: undefined })}>
          Remove the question
        </Button>
      </div>
    </div>
  );
}

function CommandForm({ command, line }: { command: PlanCommand; line: string }): ReactElement {
  return (
    <li className="card stack">
      <div className="row">
        <code className="grow clip">{line}</code>
        {!command.question && (
          <Button small look="quiet" icon={CircleHelp} onClick={() => annotate(command, { question: NEW_QUESTION })}>
            Ask a question first
          </Button>
        )}
      </div>
      {command.question && <QuestionForm command={command} question={command.question} />}
      <textarea
        className="input"
        rows={2}
        aria-label="Caption"
        placeholder="What to say once it has been played"
        value={command.caption ?? ''}
        onChange={({ target }) => annotate(command, { caption: target.value || undefined }, 'caption')}
      />
    </li>
  );
}

/** Title, captions and questions for the plan in the window. */
export function Authoring(): ReactElement {
  const { title, description = '', commands } = useApp(({ plan }) => plan);
  const [shown, setShown] = useState(PAGE);
  if (commands.length === 0) {
    return (
      <Empty text="A lesson is told over a plan’s commands, and this plan has none yet.">
        <Button look="primary" onClick={() => setApp({ tab: 'run' })}>
          Type some commands
        </Button>
      </Empty>
    );
  }
  return (
    <div className="lesson-form">
      <div className="card stack">
        <Field label="Title">
          <input className="input" value={title} onChange={({ target }) => describe({ title: target.value })} />
        </Field>
        <Field label="Opening words">
          <textarea
            className="input"
            rows={5}
            value={description}
            onChange={({ target }) => describe({ description: target.value || undefined })}
          />
        </Field>
        <Button look="primary" icon={Play} onClick={() => rehearse(false)}>
          Try it from the start
        </Button>
        <Button icon={Presentation} onClick={() => rehearse(true)}>
          Present it
        </Button>
        <Button icon={Download} onClick={() => showExport('html')}>
          Export a page for students
        </Button>
      </div>
      <ol className="stack" aria-label="Commands">
        {commands.slice(0, shown).map((command) => (
          <CommandForm key={command.id} command={command} line={lineOf(command, commands)} />
        ))}
        {commands.length > shown && (
          <li>
            <Button onClick={() => setShown(shown + PAGE)}>Show more commands</Button>
          </li>
        )}
      </ol>
    </div>
  );
}
