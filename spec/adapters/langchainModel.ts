import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage } from '@langchain/core/messages';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';

// Whatever the shell says, no run is exported.
for (const key of Object.keys(process.env)) {
  if (/^LANG(CHAIN|SMITH)_TRACING/.test(key)) delete process.env[key];
}

/** A model that gives these turns. */
export class ScriptedModel extends BaseChatModel {
  constructor(turns) {
    super({});
    this.turns = turns;
  }
  _llmType() {
    return 'scripted';
  }
  bindTools(tools) {
    this.offered = tools.map((tool) => convertToOpenAITool(tool).function);
    return this;
  }
  async _generate(messages) {
    this.seen = messages;
    return { generations: [{ text: '', message: new AIMessage(this.turns.shift()) }] };
  }
}
