// The demo's remote control. An app of your own has its servers' URLs and needs none of this.

export interface DemoServer {
  readonly transport: 'http' | 'sse' | 'ws';
  readonly url: string;
  readonly running: boolean;
}

export const demoServers: Record<string, DemoServer> = await (await fetch('/servers')).json();

export async function control(name: string, action: 'start' | 'stop'): Promise<DemoServer> {
  return (await fetch(`/servers/${name}/${action}`, { method: 'POST' })).json();
}
