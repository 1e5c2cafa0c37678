import { useState, type ReactElement } from 'react';
import { counted, type Lesson } from '../../../core/app';
import { useAnswer } from '../../state/service';
import { Segmented } from '../../ui/fields';
import { Authoring } from './authoring';
import './lessons.css';
import { askLessons, openLesson } from './open-lesson';
import { Thumbnail } from './thumbnail';

const VIEWS = [
  ['learn', 'Learn'],
  ['write', 'Write your own'],
] as const;

function Card({ lesson, number }: { lesson: Lesson; number: number }): ReactElement {
  const { title, description, commands } = lesson.plan;
  const questions = commands.filter(({ question }) => question).length;
  return (
    <li>
      <button type="button" className="lesson-card" onClick={() => openLesson(lesson)}>
        <Thumbnail plan={lesson.plan} />
        <span className="eyebrow">{`${number} · ${lesson.topic}`}</span>
        <strong>{title}</strong>
        <span className="muted grow">{description}</span>
        <small className="muted">{`${counted(commands.length, 'command')} · ${counted(questions, 'question')}`}</small>
      </button>
    </li>
  );
}

function Gallery(): ReactElement {
  const lessons = useAnswer(askLessons).value ?? [];
  return (
    <ol className="lesson-grid" aria-label="Lessons">
      {lessons.map((lesson, place) => (
        <Card key={lesson.id} lesson={lesson} number={place + 1} />
      ))}
    </ol>
  );
}

export function LessonsTab(): ReactElement {
  const [view, setView] = useState<(typeof VIEWS)[number][0]>('learn');
  return (
    <div className="lessons">
      <header>
        <div className="grow">
          <h1>{view === 'learn' ? 'Lessons' : 'Write a lesson'}</h1>
          <p className="muted">
            {view === 'learn'
              ? 'Predict what Slurm will do, then watch it happen. Each takes a few minutes, and was checked against real Slurm.'
              : 'Any plan becomes a lesson once its commands have captions. They are saved with it.'}
          </p>
        </div>
        <Segmented label="Learn or write" value={view} options={VIEWS} onChange={setView} />
      </header>
      {view === 'learn' ? <Gallery /> : <Authoring />}
    </div>
  );
}
