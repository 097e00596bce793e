import { createRoot } from 'react-dom/client';
import { api, useBackend } from './backend.js';
import { Chat } from './Chat.js';
import { Servers, type Server } from './Servers.js';

const LINKS = { connecting: 'Connecting…', live: 'Live', offline: 'Offline. Reconnecting…' };

function App({ demo }: { demo: Server }) {
  const { link } = useBackend();
  return (
    <main>
      <header>
        <h1>Assistant</h1>
        <span role="status" className={`badge ${link}`}>
          {LINKS[link]}
        </span>
      </header>
      <Servers demo={demo} />
      <Chat />
    </main>
  );
}

const { publicUrl, demo } = await api<{ publicUrl: string; demo: Server }>('settings');
// A sign-in comes back to the public URL, and needs the session's cookie there.
if (location.origin !== new URL(publicUrl).origin) location.replace(publicUrl);
else createRoot(document.getElementById('root')!).render(<App demo={demo} />);
