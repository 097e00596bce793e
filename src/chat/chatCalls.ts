import { findByName } from '../data/byName.js';
import type { McpTool, Ran, ToolContext } from '../index.js';
import type { OwnCallOptions } from '../model/ownCalls.js';
import { identityOf } from '../model/tool.js';
import type { ChatToolCall } from './model.js';
import { UNKNOWN_END } from './runCalls.js';
import type { Toolbox } from './toolbox.js';
import type { Invoke } from './toolCalls.js';

const NEVER_SENT = 'Error: The chat ended before this call was sent. The tool was not run.';

/** The tool calls of one chat. */
export class ChatCalls {
  #offered: readonly McpTool[] = [];
  readonly #started = new Map<string, { readonly ran: Ran }>();

  constructor(
    private readonly tools: Toolbox,
    private readonly context: ToolContext | undefined,
  ) {}

  /** Notes the tools that the model chooses from, so that a name calls the tool that it saw. */
  readonly offer = (tools: readonly McpTool[]): void => void (this.#offered = tools);

  readonly invoke: Invoke = (call, args) => {
    const chosen = findByName(this.#offered, call.name);
    const options: OwnCallOptions = {
      context: this.context,
      toolCallId: call.id,
      ...(chosen && { meant: identityOf(chosen) }),
      onStart: (started) => this.#started.set(call.id, started),
    };
    return this.tools.run(call, args, options);
  };

  /** What the model is to be told of a call that the chat's end has cut off. */
  readonly cutOffText = ({ id }: ChatToolCall): string =>
    this.#started.get(id)?.ran === 'no' ? NEVER_SENT : UNKNOWN_END;
}
