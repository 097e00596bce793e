// Run by spec/package/frameworks.slow.ts, in a project that has @ai-sdk/openai.
import { createOpenAI } from '@ai-sdk/openai';
import { generateText } from 'ai';
import { expect } from 'chai';
import { aiSdkTools } from '../../src/adapters/aiSdk.js';
import { useServer } from './contract.js';

describe("aiSdkTools, with OpenAI's Responses API,", () => {
  const fixture = useServer();

  it('asks for no strict mode, which would make optional arguments required', async () => {
    let request;
    const fetch = async (_url, { body }) => {
      request = JSON.parse(body);
      return Response.json({
        created_at: 0,
        output: [],
        usage: { input_tokens: 1, output_tokens: 1 },
      });
    };
    const openai = createOpenAI({ baseURL: 'http://127.0.0.1/v1', apiKey: 'none', fetch });
    const tools = await aiSdkTools(fixture.mcp);
    await generateText({ model: openai.responses('gpt-5'), prompt: 'Go.', tools });
    expect(request.tools.map(({ strict }) => strict)).to.eql(Object.keys(tools).map(() => false));
  });
});
