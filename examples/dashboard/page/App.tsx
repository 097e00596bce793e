import { StrictMode, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { Calls, useCalls } from './Calls.js';
import { Elicitation } from './Elicitation.js';
import { Logs } from './Logs.js';
import { useMcp, useQuestions } from './mcp.js';
import { Servers } from './Servers.js';
import { ToolForm, ToolList } from './Tools.js';

function App() {
  const tools = useMcp('tools');
  const [chosen, choose] = useState<string>();
  const tool = tools.find(({ name }) => name === chosen) ?? tools[0];
  const [calls, call] = useCalls();
  const [question] = useQuestions();

  return (
    <main>
      <header>
        <h1>
          rxmcp <span>dashboard</span>
        </h1>
        <p>The MCP client runs in this page. Stop a server and watch it come back.</p>
      </header>
      <Servers />
      <ToolList tools={tools} chosen={tool} onChoose={choose} />
      <ToolForm tool={tool} onCall={call} />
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
