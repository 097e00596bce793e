import * as t from 'io-ts';

// What rxmcp relies on in a server's messages. These check types only: a detail such as the form of a
// date is no reason to lose a message. Keys that they do not name pass as they are.

const { string, boolean, number, UnknownRecord: object } = t;

/** An object with these keys, and perhaps those. */
const fields = <R extends t.Props, O extends t.Props>(required: R, optional: O) =>
  t.intersection([t.type(required, 'an object'), t.partial(optional, 'an object')], 'an object');

const icons = t.array(
  fields({ src: string }, { mimeType: string, sizes: t.array(string), theme: string }),
);
const described = { title: string, description: string, icons, _meta: object };
const annotations = t.partial(
  { audience: t.array(string), priority: number, lastModified: string },
  'an object',
);
const annotated = { annotations, _meta: object };

export const tool = fields(
  {
    name: string,
    inputSchema: t.partial(
      { type: t.literal('object'), properties: object, required: t.array(string) },
      'a JSON Schema of type "object"',
    ),
  },
  {
    ...described,
    outputSchema: t.partial({ properties: object }, 'a JSON Schema'),
    annotations: t.partial(
      {
        title: string,
        readOnlyHint: boolean,
        destructiveHint: boolean,
        idempotentHint: boolean,
        openWorldHint: boolean,
      },
      'an object',
    ),
    execution: t.partial({ taskSupport: string }, 'an object'),
  },
);

const aboutResource = { ...described, mimeType: string, size: number, annotations };
export const resource = fields({ uri: string, name: string }, aboutResource);
export const resourceTemplate = fields({ uriTemplate: string, name: string }, aboutResource);

const promptArgument = fields({ name: string }, { description: string, required: boolean });
export const prompt = fields(
  { name: string },
  { ...described, arguments: t.array(promptArgument) },
);

const skillFile = t.type({ uri: string, digest: string, size: number });
export const skill = t.type({
  uri: string,
  frontmatter: t.type({ name: string, description: string }, 'an object'),
  resources: t.union([t.array(skillFile), t.literal('dynamic')], 'a list of files, or "dynamic"'),
});
export const eventType = fields(
  { name: string, delivery: t.array(string) },
  { description: string, inputSchema: object, payloadSchema: object },
);

const contents = fields(
  { uri: string },
  { text: string, blob: string, mimeType: string, _meta: object },
);
const media = fields({ data: string, mimeType: string }, annotated);

/** The content blocks, by type. */
export const BLOCKS = new Map<unknown, t.Mixed>([
  ['text', fields({ text: string }, annotated)],
  ['image', media],
  ['audio', media],
  ['resource', fields({ resource: contents }, annotated)],
  ['resource_link', resource],
]);

export const toolResult = t.partial({ content: t.UnknownArray, isError: boolean, _meta: object });
export const readResult = t.partial({ contents: t.array(contents), _meta: object });
export const promptResult = t.partial({
  messages: t.array(t.type({ role: string, content: object })),
  description: string,
  _meta: object,
});
export const completeResult = fields(
  { completion: t.partial({ values: t.array(string), total: number, hasMore: boolean }) },
  { _meta: object },
);

const listChanges = t.partial({ listChanged: boolean, subscribe: boolean }, 'an object');
export const capabilities = t.partial({
  tools: listChanges,
  resources: listChanges,
  prompts: listChanges,
  logging: object,
  completions: object,
  tasks: t.partial({
    list: object,
    cancel: object,
    requests: t.partial({ tools: t.partial({ call: object }) }),
  }),
  experimental: object,
  extensions: object,
});
export const serverInfo = t.partial({
  name: string,
  version: string,
  websiteUrl: string,
  ...described,
});

export const task = fields(
  { status: t.keyof({ working: 0, input_required: 0, completed: 0, failed: 0, cancelled: 0 }) },
  {
    statusMessage: string,
    pollInterval: number,
    pollIntervalMs: number,
    inputRequests: object,
    result: object,
    error: object,
  },
);
export const inputRequired = t.partial({ inputRequests: object, requestState: string });

// The SDK's schemas check questions. These two only say what to repair first.

export const elicitation = t.partial({
  mode: string,
  requestedSchema: t.partial({ properties: object, required: t.array(string) }),
  task: object,
  _meta: object,
});
export const sampling = t.partial({
  messages: t.array(t.partial({ _meta: object })),
  modelPreferences: t.partial({
    hints: t.array(t.partial({ name: string })),
    costPriority: number,
    speedPriority: number,
    intelligencePriority: number,
  }),
  systemPrompt: string,
  includeContext: string,
  temperature: number,
  stopSequences: t.UnknownArray,
  metadata: object,
  tools: t.UnknownArray,
  toolChoice: object,
  task: object,
  _meta: object,
});
