// A preload (`node --import`) for servers that would listen on all interfaces: it binds them to
// 127.0.0.1, prints the origin as the first line of stdout, and lets them fetch nothing.
import { Server } from 'node:net';

const { listen } = Server.prototype;
const print = console.log;
console.log = () => {};

Server.prototype.listen = function (...args) {
  this.once('listening', () => print(`http://127.0.0.1:${this.address().port}`));
  return listen.call(this, 0, '127.0.0.1', ...args.filter((arg) => typeof arg === 'function'));
};
globalThis.fetch = () => Promise.reject(new Error('This server may fetch nothing'));
