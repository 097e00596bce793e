// The HTTP side of the backend. It keeps nothing in memory, so any replica can take any request.
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { getCookie, setCookie } from 'hono/cookie';
import { csrf } from 'hono/csrf';
import { HTTPException } from 'hono/http-exception';
import { map } from 'rxjs';
import { McpClientError, type McpSyncClient } from 'rxmcp';
import { createChatClient, type ChatMessage, type ChatModel } from 'rxmcp/chat';
import { durableCalls } from 'rxmcp/durable';
import { createStoreHandler } from 'rxmcp/remote';
import { z } from 'zod';
import { createClients, type Settings } from './clients.js';

const NewServer = z.object({
  name: z.string().regex(/^[a-z][a-z0-9]{0,19}$/, 'A name has up to 20 small letters and digits.'),
  url: z.url({ protocol: /^https?$/, error: 'A URL begins with https:// or http://.' }),
});
const Prompt = z.object({ text: z.string() });

export function createApp(settings: Settings, model: ChatModel) {
  const { storage, publicUrl, demoUrl } = settings;
  const { pool, editServers } = createClients(settings);
  const callsOf = (mcp: McpSyncClient, key: string) => durableCalls(mcp, { storage, key });

  const storeHandler = createStoreHandler(
    (_request, user: string) => pool.client$(user).pipe(map((mcp) => callsOf(mcp, user))),
    { onError: console.error },
  );

  const messagesOf = async (user: string): Promise<ChatMessage[]> =>
    JSON.parse((await storage.get(`chat:${user}`)) ?? '[]');

  /** Sends a prompt. Without one, it goes on with a conversation that has paused or was cut off. */
  async function chat(mcp: McpSyncClient, user: string, text: string) {
    const messages = await messagesOf(user);
    const last = messages.at(-1);
    const isFinished = !last || (last.role === 'assistant' && !last.toolCalls);
    if (isFinished && !text) return messages;
    const save = (all: readonly ChatMessage[]) => storage.set(`chat:${user}`, JSON.stringify(all));
    const client = createChatClient({ model, tools: callsOf(mcp, user) });
    return (await client.call(text, { messages, save })).messages;
  }

  const app = new Hono<{ Variables: { user: string } }>()
    // Put your own session here. In this example, each browser is a user.
    .use(async (c, next) => {
      const user = z.uuid().safeParse(getCookie(c, 'user')).data ?? crypto.randomUUID();
      c.set('user', user);
      await next();
      setCookie(c, 'user', user, { httpOnly: true, sameSite: 'Lax', maxAge: 30 * 86_400 });
    })
    .all('/api/mcp', (c) => storeHandler(c.req.raw, c.var.user))
    .use(csrf(), bodyLimit({ maxSize: 100_000 }))
    .get('/api/settings', (c) => c.json({ publicUrl, demo: { name: 'office', url: demoUrl } }))
    .get('/api/chat', async (c) => c.json(await messagesOf(c.var.user)))
    .post('/api/chat', async (c) => {
      const [{ user }, { text }] = [c.var, Prompt.parse(await c.req.json())];
      // The lock makes a user's tabs take turns.
      const turn = () => pool.use(user, (mcp) => chat(mcp, user, text.trim()));
      return c.json(await storage.lock(`chat:${user}`, turn));
    })
    .post('/api/servers', async (c) => {
      const { name, url } = NewServer.parse(await c.req.json());
      await editServers(c.var.user, (servers) => ({ ...servers, [name]: url }));
      return c.json({});
    })
    .post('/api/servers/:name/remove', async (c) => {
      const [{ user }, name] = [c.var, c.req.param('name')];
      await pool.use(user, (mcp) => mcp.connection(name).signOut());
      await editServers(user, ({ [name]: _removed, ...others }) => others);
      return c.json({});
    })
    .post('/api/servers/:name/sign-in', async (c) => {
      const page = await pool.use(c.var.user, (mcp) =>
        mcp.connection(c.req.param('name')).beginAuth(),
      );
      return c.json({ url: page?.authorizationUrl ?? '/' });
    })
    // Whose sign-in it is comes from our own session, never from the query.
    .get('/api/servers/:name/callback', async (c) => {
      await pool.use(c.var.user, (mcp) =>
        mcp.connection(c.req.param('name')).finishAuth(c.req.url),
      );
      return c.redirect('/');
    })
    .post('/api/servers/:name/sign-out', async (c) => {
      await pool.use(c.var.user, (mcp) => mcp.connection(c.req.param('name')).signOut());
      return c.json({});
    })
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.getResponse();
      if (error instanceof z.ZodError) return c.text(error.issues[0]!.message, 400);
      if (error instanceof SyntaxError) return c.text('The body is not JSON.', 400);
      if (error instanceof McpClientError) return c.text(error.message, 502);
      console.error(error);
      return c.text('The backend has failed.', 500);
    });

  return { app, close: () => pool.close({ drainMs: 5000 }) };
}
