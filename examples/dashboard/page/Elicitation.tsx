import type { ElicitResult } from '@modelcontextprotocol/client';
import type { ElicitationQuestion } from 'rxmcp/store';
import { useMcp } from './mcp.js';
import { DOUBLE_PRESS_MS } from './repeats.js';
import { SchemaForm } from './SchemaForm.js';

function showModal(dialog: HTMLDialogElement) {
  dialog.showModal();
  // The user may still be typing, and a stray Enter or space must not answer.
  dialog.focus();
  return () => {
    // Closing gives the focus back to Call. Its panel holds it for a moment, so that a second Enter does not call again.
    dialog.close();
    const opener = document.activeElement as HTMLElement | null;
    const panel = opener?.closest('section');
    panel?.focus({ preventScroll: true });
    setTimeout(() => document.activeElement === panel && opener?.focus(), DOUBLE_PRESS_MS);
  };
}

export function Elicitation({ question }: { question: ElicitationQuestion }) {
  const { connection, params, answer, dismiss } = question;
  const call = useMcp('calls').find(({ callId }) => callId === question.callId);
  const decline = (
    <button type="button" onClick={() => answer({ action: 'decline' })}>
      Decline
    </button>
  );

  function visit(url: string) {
    window.open(url, '_blank', 'noreferrer');
    answer({ action: 'accept' });
  }

  return (
    <dialog
      ref={showModal}
      tabIndex={-1}
      className="panel"
      aria-label={`${connection} asks`}
      // In development, StrictMode closes the dialog once and opens it again.
      onClose={({ currentTarget }) => currentTarget.open || dismiss()}
    >
      <h2>{connection} asks</h2>
      <h3>{params.message}</h3>
      {call && <p>Your call of {call.tool} is waiting.</p>}
      {params.mode === 'url' ? (
        // The server chose the URL, so the user sees all of it first, and only a web page is opened.
        <>
          <code>{params.url}</code>
          <footer>
            {/^https?:\/\//i.test(params.url) && (
              <button className="primary" onClick={() => visit(params.url)}>
                Open in a new tab
              </button>
            )}
            {decline}
          </footer>
        </>
      ) : (
        <SchemaForm
          schema={params.requestedSchema}
          onSubmit={(content) => answer({ action: 'accept', content } as ElicitResult)}
        >
          <button className="primary">Accept</button>
          {decline}
        </SchemaForm>
      )}
    </dialog>
  );
}
