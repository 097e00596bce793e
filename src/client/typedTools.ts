import type { CallToolResult } from '@modelcontextprotocol/client';
import type { CallEvent, CallProgress } from '../model/tool.js';

// `Tools` is the interface that `rxmcp types` prints. With `unknown`, each type here is the untyped one.

/** The names of the tools in `Tools`. */
export type ToolName<Tools> = unknown extends Tools ? string : keyof Tools & string;

type Entry<Tools, Name> = Tools[Name & keyof Tools];

/** What a call of one tool takes after its name. The arguments may be left out if none is required. */
export type ToolParameters<Tools, Name, Options> = unknown extends Tools
  ? [args?: object, options?: Options]
  : ParametersOf<ArgumentsOf<Entry<Tools, Name>>, Options>;

/** For one of several tools, the arguments must suit them all. */
type ArgumentsOf<Each> = (
  Each extends { arguments: infer Args } ? (args: Args) => void : (args: object) => void
) extends (args: infer All) => void
  ? All
  : never;

type ParametersOf<Args, Options> =
  Record<never, never> extends Args
    ? [args?: Args, options?: Options]
    : [args: Args, options?: Options];

/** The result of one tool. If the tool has an output schema, a result that is no error has its `structuredContent`. */
export type ToolResult<Tools, Name> = unknown extends Tools
  ? CallToolResult
  : ResultOf<Entry<Tools, Name>>;

type ResultOf<Each> = Each extends { structuredContent: infer Content }
  ? CallToolResult &
      (
        | { isError?: false; structuredContent: Content }
        | { isError: true; structuredContent?: undefined }
      )
  : CallToolResult;

/** What a call of one tool emits. */
export type ToolEvent<Tools, Name> = unknown extends Tools
  ? CallEvent
  : CallProgress | { readonly type: 'result'; readonly result: ToolResult<Tools, Name> };
