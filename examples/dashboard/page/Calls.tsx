import { useMcp, useQuestions } from './mcp.js';
import type { Call } from './useCalls.js';

const describe = (args: object) =>
  Object.entries(args)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(', ');

const reveal = (row: HTMLElement | null) => row?.scrollIntoView({ block: 'nearest' });

/** The Cancel button goes when its call ends. If it has the focus, its row takes that over. */
const passFocusToRow = (button: HTMLElement | null) => () => {
  if (document.activeElement === button) button?.closest('li')?.focus();
};

/** Whether a question waits for the user. Not every server says which call its question belongs to. */
function useIsAsked({ connection, tool }: Call) {
  const inFlight = useMcp('calls');
  return useQuestions().some(
    (question) =>
      question.connection === connection &&
      (inFlight.find(({ callId }) => callId === question.callId)?.tool ?? tool) === tool,
  );
}

function Progress(call: Call & { state: 'running' }) {
  const { progress, cancel } = call;
  const waiting = useIsAsked(call) ? 'Waiting for your answer' : 'Waiting for the server';
  const share = progress?.total ? progress.progress / progress.total : undefined;
  return (
    <div className="progress">
      <progress value={share} aria-label="Progress" />
      <button ref={passFocusToRow} onClick={cancel}>
        Cancel
      </button>
      <small>
        {progress?.message ?? waiting}
        {share !== undefined && ` · ${Math.round(share * 100)}%`}
      </small>
    </div>
  );
}

export function Calls({ calls }: { calls: readonly Call[] }) {
  const lastEnded = calls.find((call) => call.state !== 'running');
  return (
    <section className="panel calls" aria-label="Calls">
      <h2>Calls</h2>
      <ul>
        {calls
          .toSorted((a, b) => b.id - a.id)
          .map((call) => (
            <li key={call.id} ref={reveal} tabIndex={-1}>
              <code>{call.tool}</code>
              <span className={`badge ${call.state}`}>{call.state}</span>
              <small>{describe(call.args)}</small>
              {call.state === 'running' ? <Progress {...call} /> : call.text && <p>{call.text}</p>}
            </li>
          ))}
      </ul>
      {calls.length === 0 && <p className="empty">Call a tool to see its progress here.</p>}
      <div role="status" className="visually-hidden">
        {/* The key makes a new element, so a screen reader also reads a result equal to the last. */}
        {lastEnded && (
          <p key={lastEnded.id}>
            {lastEnded.tool} {lastEnded.state}. {lastEnded.text}
          </p>
        )}
      </div>
    </section>
  );
}
