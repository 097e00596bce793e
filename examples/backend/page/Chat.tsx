import { useEffect, useRef, useState, type SubmitEvent } from 'react';
import type { ChatMessage } from 'rxmcp/chat';
import { api, store, useAttempt, useBackend } from './backend.js';
import { Call } from './Call.js';

const SUGGESTIONS = ['Delete my drafts', 'Book a room', 'Build the report'];

function isFinished(messages: ChatMessage[]) {
  const last = messages.at(-1);
  return !last || (last.role === 'assistant' && !last.toolCalls);
}

export function Chat() {
  const { link, calls } = useBackend();
  const [messages, setMessages] = useState<ChatMessage[]>([]);
  const [draft, setDraft] = useState('');
  const [sent, setSent] = useState<{ text: string; at: number }>();
  const [problem, attempt] = useAttempt();
  const end = useRef<HTMLDivElement>(null);

  // A conversation only grows, so a shorter one is a response that has come late.
  const show = (next: ChatMessage[]) =>
    setMessages((shown) => (next.length > shown.length ? next : shown));

  /** Shows the stored conversation, and has it go on if it has stopped at calls that have all ended. */
  async function catchUp() {
    const stored = await api<ChatMessage[]>('chat');
    show(stored);
    const haveEnded = store.getSnapshot().calls.every(({ result, error }) => result ?? error);
    if (haveEnded && !isFinished(stored)) show(await api('chat', { text: '' }));
  }
  const states = calls.map(({ state }) => state).join();
  useEffect(() => void (link === 'live' && attempt(catchUp)), [link, states]);
  useEffect(() => void end.current?.scrollIntoView({ block: 'nearest' }), [messages, states, sent]);

  async function send(text: string) {
    setSent({ text, at: messages.length });
    await attempt(async () => {
      show(await api('chat', { text }));
      setDraft((typed) => (typed === text ? '' : typed));
    });
    setSent(undefined);
  }
  function submit(event: SubmitEvent) {
    event.preventDefault();
    void send(draft);
  }

  const isOpen = !isFinished(messages);
  const isBusy = sent !== undefined || isOpen;
  return (
    <section aria-label="Chat" className="chat">
      <h2>Chat</h2>
      <div role="log">
        {messages.length === 0 && (
          <p>
            Add a server and sign in. Then pick a request below, and reload the page whenever you
            like.
          </p>
        )}
        {messages.map((message, at) => {
          const ids =
            message.role === 'assistant'
              ? message.toolCalls?.map(({ durableId }) => durableId)
              : [];
          return (
            <div key={at} className={message.role}>
              {message.role !== 'tool' && message.content && <p>{message.content}</p>}
              {calls
                .filter(({ id }) => ids?.includes(id))
                .map((call) => (
                  <Call key={call.id} call={call} />
                ))}
            </div>
          );
        })}
        {sent?.at === messages.length && (
          <div className="user">
            <p>{sent.text}</p>
          </div>
        )}
        <div ref={end} />
      </div>
      {problem && (
        <p role="alert">
          {problem} {isOpen && <button onClick={() => attempt(catchUp)}>Try again</button>}
        </p>
      )}
      <footer>
        {SUGGESTIONS.map((text) => (
          <button key={text} disabled={isBusy} onClick={() => send(text)}>
            {text}
          </button>
        ))}
      </footer>
      <form onSubmit={submit}>
        <input
          aria-label="Message"
          required
          value={sent?.text === draft ? '' : draft}
          readOnly={sent?.text === draft}
          onChange={({ target }) => setDraft(target.value)}
        />
        <button className="primary" disabled={isBusy}>
          Send
        </button>
      </form>
    </section>
  );
}
