import { useEffect, useState, type Ref } from 'react';
import type { ToolEntry } from 'rxmcp/store';
import { findTools } from './mcp.js';
import { SchemaForm } from './SchemaForm.js';

/** The tools that the search finds, best first, then those with the query in their name, as while it is typed. */
function useSearch(query: string, tools: readonly ToolEntry[]) {
  const [names, setNames] = useState<readonly string[]>([]);
  useEffect(() => {
    if (query === '') return setNames([]);
    const subscription = findTools(query).subscribe(setNames);
    return () => subscription.unsubscribe();
  }, [query, tools]);
  const found = names.flatMap((name) => tools.filter((tool) => tool.name === name));
  const named = tools.filter(({ name }) => name.includes(query.toLowerCase()));
  return [...new Set([...found, ...named])];
}

export function ToolList(props: {
  tools: readonly ToolEntry[];
  chosen?: ToolEntry;
  onChoose: (tool: ToolEntry) => void;
}) {
  const [query, setQuery] = useState('');
  const found = useSearch(query.trim(), props.tools);

  return (
    <section className="panel tools" aria-label="Tools">
      <h2>Tools</h2>
      <input
        type="search"
        placeholder="Search tools"
        aria-label="Search tools"
        maxLength={200}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      <ul>
        {found.map((tool) => (
          <li key={tool.name}>
            <button aria-current={tool === props.chosen} onClick={() => props.onChoose(tool)}>
              <code>{tool.name}</code>
              <small>{tool.connection}</small>
              <p>{tool.definition.description}</p>
            </button>
          </li>
        ))}
      </ul>
      {found.length === 0 && <p className="empty">No tools found.</p>}
    </section>
  );
}

export function ToolForm(props: {
  ref: Ref<HTMLElement>;
  tool?: ToolEntry;
  onCall: (tool: ToolEntry, args: object) => void;
}) {
  const { ref, tool, onCall } = props;
  return (
    <section ref={ref} tabIndex={-1} className="panel" aria-label="Call a tool">
      <h2>Call a tool</h2>
      {tool && (
        <>
          <h3>
            <code>{tool.name}</code>
          </h3>
          <p>{tool.definition.description}</p>
          <SchemaForm
            key={tool.name}
            schema={tool.definition.inputSchema}
            onSubmit={(args) => onCall(tool, args)}
          >
            <button className="primary">Call</button>
          </SchemaForm>
        </>
      )}
    </section>
  );
}
