import type { ElicitResult } from '@modelcontextprotocol/client';
import type { ElicitationQuestion } from 'rxmcp/store';
import { SchemaForm } from './SchemaForm.js';

const open = (dialog: HTMLDialogElement | null) => dialog?.showModal();

export function Elicitation({ question }: { question: ElicitationQuestion }) {
  const { connection, params, answer, dismiss } = question;
  const decline = (
    <button type="button" onClick={() => answer({ action: 'decline' })}>
      Decline
    </button>
  );

  return (
    <dialog ref={open} className="panel" aria-label={`${connection} asks`} onClose={dismiss}>
      <h2>{connection} asks</h2>
      <h3>{params.message}</h3>
      {params.mode === 'url' ? (
        // Shown as text, not as a link: the server chose it, so the user should read it first.
        <>
          <code>{params.url}</code>
          <footer>
            <button className="primary" onClick={() => answer({ action: 'accept' })}>
              I will open it
            </button>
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
