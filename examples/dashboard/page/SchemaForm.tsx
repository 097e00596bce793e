import { useState, type ReactNode, type SubmitEvent } from 'react';

/** The part of JSON Schema that has a control of its own. Anything else is typed in as JSON. */
interface Property {
  type?: unknown;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
}

interface Field extends Property {
  name: string;
  required: boolean;
}

const isNumeric = ({ type }: Field) => type === 'number' || type === 'integer';

/** A string is typed as it is, and every other value as JSON. */
const toText = (field: Field, value: unknown) =>
  value === undefined ? '' : field.type === 'string' ? String(value) : JSON.stringify(value);

function read(field: Field, form: FormData): unknown {
  if (field.type === 'boolean') return form.has(field.name);
  const text = String(form.get(field.name));
  if (text === '') return undefined;
  if (field.type === 'string') return text;
  if (isNumeric(field)) return Number(text);
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${field.name} must be JSON.`, { cause });
  }
}

function Control({ field }: { field: Field }) {
  const { name, required, minimum, maximum } = field;
  if (field.type === 'boolean') {
    return <input type="checkbox" name={name} defaultChecked={field.default === true} />;
  }
  const common = { name, required, defaultValue: toText(field, field.default) };
  if (field.enum) {
    return (
      <select {...common}>
        {field.default === undefined && <option />}
        {field.enum.map((value) => (
          <option key={toText(field, value)}>{toText(field, value)}</option>
        ))}
      </select>
    );
  }
  if (isNumeric(field)) {
    const step = field.type === 'integer' ? 1 : 'any';
    return <input {...common} type="number" min={minimum} max={maximum} step={step} />;
  }
  return field.type === 'string' ? (
    <input {...common} />
  ) : (
    <textarea {...common} placeholder="JSON" />
  );
}

/** A form for a tool's arguments or an elicitation's answer. Its buttons are the children. */
export function SchemaForm(props: {
  schema: { properties?: object; required?: readonly string[] };
  onSubmit: (values: Record<string, unknown>) => void;
  children: ReactNode;
}) {
  const [problem, setProblem] = useState('');
  const fields = Object.entries(props.schema.properties ?? {}).map(
    ([name, property]: [string, Property]): Field => ({
      ...property,
      name,
      // The server would put its default in place of a field that was cleared.
      required: !!props.schema.required?.includes(name) || (property.default ?? '') !== '',
    }),
  );

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    try {
      const entries = fields.map((field) => [field.name, read(field, form)]);
      props.onSubmit(Object.fromEntries(entries.filter(([, value]) => value !== undefined)));
      setProblem('');
    } catch (error) {
      setProblem((error as Error).message);
    }
  }

  return (
    <form onSubmit={submit}>
      {fields.map((field) => (
        <label key={field.name}>
          <span>
            {String(field.title ?? field.name)} <small>{String(field.description ?? '')}</small>
          </span>
          <Control field={field} />
        </label>
      ))}
      {problem && <p role="alert">{problem}</p>}
      <footer>{props.children}</footer>
    </form>
  );
}
