import type { DurableAnswer, DurableCall, DurableQuestion } from 'rxmcp/durable';
import { SchemaForm } from '../../dashboard/page/SchemaForm.js';
import { store, useAttempt } from './backend.js';

const bigIntAsText = (_key: string, value: unknown) =>
  typeof value === 'bigint' ? `${value}` : value;

function Question(props: { question: DurableQuestion; answer: (value: DurableAnswer) => void }) {
  const { question, answer } = props;
  if (question.type !== 'elicitation')
    return (
      <>
        <p>This tool may delete or overwrite something. Run it?</p>
        <footer>
          <button className="primary" onClick={() => answer(true)}>
            Approve
          </button>
          <button onClick={() => answer(false)}>Deny</button>
        </footer>
      </>
    );
  const { params } = question;
  const decline = (
    <button type="button" onClick={() => answer({ action: 'decline' })}>
      Decline
    </button>
  );
  return (
    <>
      <p>{params.message}</p>
      {params.mode === 'url' ? (
        <footer>
          <a
            href={/^https?:/i.test(params.url) ? params.url : undefined}
            target="_blank"
            rel="noreferrer"
            onClick={() => answer({ action: 'accept' })}
          >
            {params.url}
          </a>
          {decline}
        </footer>
      ) : (
        <SchemaForm
          schema={params.requestedSchema}
          onSubmit={(content) => answer({ action: 'accept', content } as DurableAnswer)}
        >
          <button className="primary">Submit</button>
          {decline}
        </SchemaForm>
      )}
    </>
  );
}

/** A durable call. It looks the same after a reload, in another tab and from another replica. */
export function Call({ call }: { call: DurableCall }) {
  const { id, tool, args, state, questions, progress, error } = call;
  const [problem, attempt] = useAttempt();
  return (
    <article aria-label={tool}>
      <h3>
        <code>{tool}</code>{' '}
        <span className={`badge ${state}`}>{state === 'waiting' ? 'waiting for you' : state}</span>
      </h3>
      {Object.keys(args).length > 0 && <pre>{JSON.stringify(args, bigIntAsText, 2)}</pre>}
      {questions.map((question) => (
        <Question
          key={question.id}
          question={question}
          answer={(value) => attempt(() => store.answer(id, question.id, value))}
        />
      ))}
      {state === 'running' && (
        <footer>
          {progress?.total ? (
            <progress value={progress.progress} max={progress.total} />
          ) : (
            <progress />
          )}
          <span>{progress?.message}</span>
          <button onClick={() => attempt(() => store.cancel(id))}>Cancel</button>
        </footer>
      )}
      {error && <p>{error.message}</p>}
      {problem && <p role="alert">{problem}</p>}
    </article>
  );
}
