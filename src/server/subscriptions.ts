import { ProtocolError, ProtocolErrorCode, type ServerEvent } from '@modelcontextprotocol/server';
import { finalize, Subscription } from 'rxjs';
import { announceChanges, type Follow, type Topic } from './changes.js';
import type { Host } from './host.js';
import type { Offer } from './offer.js';

const MAX_SUBSCRIPTIONS = 1024;

function send({ server }: Host, event: ServerEvent): Promise<void> {
  switch (event.kind) {
    case 'tools_list_changed':
      return server.sendToolListChanged();
    case 'resources_list_changed':
      return server.sendResourceListChanged();
    case 'prompts_list_changed':
      return server.sendPromptListChanged();
    case 'resource_updated':
      return server.sendResourceUpdated({ uri: event.uri });
  }
}

/** The changes that one host hears of. */
export class Subscriptions {
  readonly #follow: Follow;
  readonly #byTopic = new Map<string, Subscription>();

  constructor(
    private readonly host: Host,
    offer: Offer,
  ) {
    this.#follow = announceChanges(offer, (event) => this.announce(event));
  }

  /** Tells the host of a change. */
  announce(event: ServerEvent): void {
    const { host } = this;
    if (host.isGreeted) host.outbox.announce(JSON.stringify(event), () => send(host, event));
  }

  /** Follows a topic until it is removed. Resolves when no change can be missed any more. */
  async add(topic: Topic): Promise<void> {
    const key = JSON.stringify(topic);
    if (this.#byTopic.has(key)) return;
    if (typeof topic === 'object' && this.#byTopic.size >= MAX_SUBSCRIPTIONS) {
      const message = `A host may subscribe to at most ${MAX_SUBSCRIPTIONS} resources.`;
      throw new ProtocolError(ProtocolErrorCode.InvalidRequest, message);
    }
    const subscription = new Subscription(() => this.#byTopic.delete(key));
    this.#byTopic.set(key, subscription);
    await new Promise((next, error) => {
      const ready$ = this.#follow(topic).pipe(
        finalize(() => {
          subscription.unsubscribe();
          next(undefined);
        }),
      );
      subscription.add(ready$.subscribe({ next, error }));
    });
  }

  remove(topic: Topic): void {
    this.#byTopic.get(JSON.stringify(topic))?.unsubscribe();
  }

  clear(): void {
    for (const subscription of this.#byTopic.values()) subscription.unsubscribe();
  }
}
