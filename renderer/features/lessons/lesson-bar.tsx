import { ArrowRight, Check, ChevronLeft, Minimize2, Presentation, X } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type ReactElement } from 'react';
import type { CommandId, Plan, Question } from '../../../core/app';
import { hasCaptions } from '../../state/derived';
import { useOrigin } from '../../state/origin';
import { stepBy } from '../../state/playback';
import { useAnswer } from '../../state/service';
import { positionOf, setApp, useApp, type Played } from '../../state/store';
import { Button, IconButton } from '../../ui/button';
import { asPublished, departureFrom } from './departure';
import { DepartureNote } from './departure-note';
import './lessons.css';
import { askLessons, openLesson } from './open-lesson';
import { PartingNote, useParting } from './release-note';
import { commandsPlayed, lineOf, showSlide } from './slides';
import { usePresenterKeys } from './use-presenter-keys';

const MOST_DOTS = 24;

/** One student's way through one plan. */
interface Progress {
  readonly plan: Plan | null;
  /** The command whose question is on show. */
  readonly asking: CommandId | null;
  readonly answers: ReadonlyMap<CommandId, number>;
}

const FRESH: Progress = { plan: null, asking: null, answers: new Map() };

function Choices({ question, onAnswer }: { question: Question; onAnswer: (choice: number) => void }): ReactElement {
  return (
    <div className="lesson-choices" role="group" aria-label="Your prediction">
      {question.choices.map((choice, place) => (
        <button key={place} type="button" onClick={() => onAnswer(place)}>
          <kbd aria-hidden>{place + 1}</kbd>
          {choice}
        </button>
      ))}
    </div>
  );
}

function Verdict({
  question: { choices, answer },
  given,
}: {
  question: Question;
  given: number | undefined;
}): ReactElement {
  const tone = given === undefined ? 'muted' : given === answer ? 'good' : 'danger';
  return (
    <span className={`lesson-verdict ${tone}`}>
      {given !== undefined && (given === answer ? <Check aria-hidden /> : <X aria-hidden />)}
      {given === undefined ? 'Answer' : given === answer ? 'Right' : 'Not quite. The answer'}: {choices[answer]}
    </span>
  );
}

/** Leads on to the next lesson, or else back to the gallery. */
function Onward({ plan }: { plan: Plan }): ReactElement {
  const lessons = useAnswer(askLessons).value ?? [];
  const next = lessons.find((_, place) => lessons[place - 1]?.plan.title === plan.title);
  return (
    <Button look="primary" onClick={() => (next ? openLesson(next) : setApp({ tab: 'lessons', presenting: false }))}>
      {next ? 'Next lesson' : 'All lessons'}
    </Button>
  );
}

/** The lesson as it was written. Its author is held to it only while presenting. */
function useLesson(plan: Plan, presenting: boolean): Plan | null {
  const opened = useOrigin(({ lesson }) => lesson);
  const published = useAnswer(askLessons).value;
  const written = useMemo(() => opened && asPublished(opened, published ?? []), [opened, published]);
  const [presented, setPresented] = useState<Plan | null>(null);
  if (presenting !== (presented !== null)) setPresented(presenting ? plan : null);
  return written ?? (presented && hasCaptions(presented) ? presented : null);
}

function Slides({ played }: { played: Played }): ReactElement {
  const { plan, simulation } = played;
  const [position, presenting] = [useApp(positionOf), useApp((state) => state.presenting)];
  const [kept, setProgress] = useState(FRESH);
  const lesson = useLesson(plan, presenting);
  const departure = useMemo(() => lesson && departureFrom(lesson, plan), [lesson, plan]);
  const parting = useParting(lesson, plan);
  // A student's answers outlast their own commands, but a question on show does not.
  const progress = kept.plan === plan ? kept : { ...FRESH, plan, answers: lesson ? kept.answers : FRESH.answers };
  const count = commandsPlayed(played, position);
  const [last, coming] = [plan.commands[count - 1], plan.commands[count]];
  const question = coming && progress.asking === coming.id ? coming.question : undefined;
  const holdsAfter = (commands: number): boolean => [departure, parting].every((end) => !end || commands <= end.at);
  const atEnd = !coming && position >= simulation.events.length;

  function go(to: number, answers = progress.answers): void {
    setProgress({ plan, answers, asking: null });
    showSlide(played, to);
  }
  function next(): void {
    if (!coming) stepBy(1);
    else if (coming.question && !question && holdsAfter(count + 1)) setProgress({ ...progress, asking: coming.id });
    else go(count + 1);
  }
  function previous(): void {
    if (position > simulation.restPosition) stepBy(-1);
    else go(question ? count : Math.max(0, count - 1));
  }
  function answer(choice: number): void {
    if (coming && question?.choices[choice] !== undefined)
      go(count + 1, new Map(progress.answers).set(coming.id, choice));
  }
  usePresenterKeys(presenting, { next, previous, answer });

  // A choice's button goes when it is pressed, and the keyboard's place must not go with it.
  const header = useRef<HTMLElement>(null);
  useEffect(() => {
    if (kept !== FRESH && !presenting && document.activeElement === document.body)
      header.current?.querySelector<HTMLElement>(':scope > button:last-child')?.focus();
  }, [kept, presenting]);

  const shown = question ? coming : last;
  return (
    <section className={`lesson-bar ${presenting ? 'presenting' : ''}`} aria-label="Lesson">
      <header ref={header} className="row">
        <h2 className="eyebrow clip">{plan.title}</h2>
        <span className="lesson-dots" aria-hidden>
          {plan.commands.length <= MOST_DOTS &&
            plan.commands.map(({ id }, place) => <i key={id} data-done={place < count} />)}
        </span>
        <span className="grow muted lesson-count">{`${count} of ${plan.commands.length}`}</span>
        <IconButton
          label={presenting ? 'Stop presenting' : 'Present'}
          icon={presenting ? Minimize2 : Presentation}
          onClick={() => setApp({ presenting: !presenting })}
        />
        <IconButton label="Previous" icon={ChevronLeft} disabled={position === 0 && !question} onClick={previous} />
        {atEnd && hasCaptions(plan) ? (
          <Onward plan={plan} />
        ) : (
          <Button look={question ? 'plain' : 'primary'} disabled={atEnd} onClick={next}>
            {question ? 'Reveal' : count === 0 ? 'Start' : 'Next'}
            <ArrowRight aria-hidden />
          </Button>
        )}
      </header>
      <div className="lesson-slide" aria-live="polite">
        {lesson && departure && (!holdsAfter(count) || !coming) && (
          <DepartureNote lesson={lesson} departure={departure} />
        )}
        {lesson && parting && !departure && count > parting.at && <PartingNote lesson={lesson} parting={parting} />}
        <div className="lesson-line">
          {shown && <code>{lineOf(shown, plan.commands)}</code>}
          {!question && last?.question && holdsAfter(count) && (
            <Verdict question={last.question} given={progress.answers.get(last.id)} />
          )}
        </div>
        <p className={question ? 'lesson-question' : holdsAfter(count) ? '' : 'muted'}>
          {question ? question.text : last ? last.caption : plan.description}
        </p>
        {question && <Choices question={question} onAnswer={answer} />}
      </div>
    </section>
  );
}

/** A lesson's captions and questions, above the map. While presenting it steps through any plan. */
export function LessonBar(): ReactElement | null {
  const [played, presenting] = [useApp((state) => state.played), useApp((state) => state.presenting)];
  return played && (presenting || hasCaptions(played.plan)) ? <Slides played={played} /> : null;
}
