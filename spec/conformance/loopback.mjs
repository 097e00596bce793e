// A preload (`node --import`) that keeps a process on loopback. The conformance suite would
// otherwise listen on all interfaces, and fetch the client metadata URL that it is given.
import dns from 'node:dns';
import { Server, Socket } from 'node:net';

const LOOPBACK = '127.0.0.1';
const isLoopback = (host) => [LOOPBACK, 'localhost', '::1', '[::1]'].includes(host);
const refusal = (host) => new TypeError(`Refused to reach ${host}: only loopback is allowed`);

const { listen } = Server.prototype;
Server.prototype.listen = function (...args) {
  const [first] = args;
  const options = typeof first === 'object' ? first : { port: Number(first ?? 0) };
  const callback = args.find((arg) => typeof arg === 'function');
  // The suite reads `address()` right after `listen()`, so the host's lookup must not take a tick.
  const { lookup } = dns;
  dns.lookup = (address, how, done) =>
    done ? done(null, [{ address, family: 4 }]) : how(null, address, 4);
  try {
    return listen.call(this, { ...options, host: LOOPBACK }, callback);
  } finally {
    dns.lookup = lookup;
  }
};

const { fetch } = globalThis;
globalThis.fetch = async (input, init) => {
  const { hostname } = new URL(input.url ?? input);
  if (!isLoopback(hostname)) throw refusal(hostname);
  return fetch(input, init);
};

// Redirects, and HTTP clients other than the global `fetch`, all end up here.
const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === 'object' ? first.host : typeof second === 'string' && second;
  if (!host || isLoopback(host)) return connect.apply(this, args);
  process.nextTick(() => this.destroy(refusal(host)));
  return this;
};
