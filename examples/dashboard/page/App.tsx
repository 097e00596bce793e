import { StrictMode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import type { ToolEntry } from 'rxmcp/store';
import { Calls } from './Calls.js';
import { Elicitation } from './Elicitation.js';
import { Logs } from './Logs.js';
import { useMcp, useQuestions } from './mcp.js';
import { ignoreRepeats } from './repeats.js';
import { Servers } from './Servers.js';
import { ToolForm, ToolList } from './Tools.js';
import { useCalls } from './useCalls.js';

function App() {
  const tools = useMcp('tools');
  // Only the user changes the form's tool, so input is kept while servers come and go.
  const [chosen, setChosen] = useState<ToolEntry>();
  if (!chosen && tools[0]) setChosen(tools[0]);
  const tool = tools.find(({ name }) => name === chosen?.name) ?? chosen;
  const form = useRef<HTMLElement>(null);
  const [calls, call] = useCalls();
  const [repeatHandlers] = useState(ignoreRepeats);
  const [question] = useQuestions();

  function choose(tool: ToolEntry) {
    flushSync(() => setChosen(tool));
    form.current?.scrollIntoView({ block: 'nearest' });
    form.current?.focus({ preventScroll: true });
  }

  return (
    <main {...repeatHandlers}>
      <header>
        <h1>
          rxmcp <span>dashboard</span>
        </h1>
        <p>The MCP client runs in this page. Stop a server and watch it come back.</p>
      </header>
      <Servers />
      <ToolList tools={tools} chosen={tool} onChoose={choose} />
      <ToolForm ref={form} tool={tool} onCall={call} />
      <Calls calls={calls} />
      <Logs />
      {question?.type === 'elicitation' && <Elicitation key={question.id} question={question} />}
    </main>
  );
}

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
