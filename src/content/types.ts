import type {
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
} from '@modelcontextprotocol/client';
import type { Observable } from 'rxjs';
import type { ConnectionInfo, McpConnection, McpTool, RequestOptions } from '../index.js';
import type { Skill, SyncConnection } from '../index.js';

/** A resource, resource template, prompt or skill of one server. */
export interface ContentEntry<Definition> {
  /** What to ask for it by: `docs+file:///a.md` for a resource or template, `team_greet` for a prompt or skill. */
  readonly name: string;
  readonly connection: ConnectionInfo;
  /** As the server sent it. */
  readonly definition: Definition;
}

/**
 * Says whether something may be listed and read. It sees the server's own spelling: the `uri` of a
 * resource or template, the `name` of a prompt, and both for a skill and each of its files.
 */
export type ContentFilter = (
  connection: ConnectionInfo,
  item: { readonly uri?: string; readonly name?: string },
) => boolean;

/** Settings for {@link createContent}. */
export interface ContentOptions {
  /** What it refuses is not listed, and a request for it fails with `denied`. */
  readonly allow?: ContentFilter;
}

/**
 * What all servers offer besides tools. Lists are live while subscribed, and requests are cold.
 * `getPrompt` and `complete` take the names in these lists.
 */
export interface McpContent extends Pick<McpConnection, 'getPrompt' | 'complete'> {
  readonly resources$: Observable<readonly ContentEntry<Resource>[]>;
  readonly resourceTemplates$: Observable<readonly ContentEntry<ResourceTemplateType>[]>;
  readonly prompts$: Observable<readonly ContentEntry<Prompt>[]>;
  readonly skills$: Observable<readonly ContentEntry<Skill>[]>;
  /** `list_resources`, `read_resource`, `list_skills` and `read_skill`: local tools for a model, to be given to `withTools`. */
  readonly tools: readonly McpTool[];
  /** Reads a resource by its name, or by a server's own URI if exactly one server lists that. A skill's file is checked against its digest. */
  readResource(uri: string, options?: RequestOptions): Observable<ReadResourceResult>;
  /** Emits the contents now and after each update. It completes when the connection is removed. */
  watchResource(uri: string): Observable<ReadResourceResult>;
  /** Reads a skill's `SKILL.md`, or the file at `path` in its folder, and checks it against its digest. */
  readSkill(name: string, path?: string, options?: RequestOptions): Observable<ReadResourceResult>;
}

/** A {@link McpContent}, as promises. */
export interface SyncContent extends Pick<
  SyncConnection,
  'readResource' | 'watchResource' | 'getPrompt' | 'complete'
> {
  /** The streams that this facade awaits. */
  readonly async: McpContent;
  /** The present value of {@link McpContent.resources$}. */
  resources(): Promise<readonly ContentEntry<Resource>[]>;
  /** The present value of {@link McpContent.resourceTemplates$}. */
  resourceTemplates(): Promise<readonly ContentEntry<ResourceTemplateType>[]>;
  /** The present value of {@link McpContent.prompts$}. */
  prompts(): Promise<readonly ContentEntry<Prompt>[]>;
  /** The present value of {@link McpContent.skills$}. */
  skills(): Promise<readonly ContentEntry<Skill>[]>;
  /** See {@link McpContent.tools}. */
  readonly tools: readonly McpTool[];
  /** See {@link McpContent.readSkill}. */
  readSkill(name: string, path?: string, options?: RequestOptions): Promise<ReadResourceResult>;
}
