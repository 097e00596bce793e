// Loaded only for a connection whose `headers` is a function.
export { CallerHeaders } from './callerHeaders.js';
export { sessionForUsers } from './sessionForUsers.js';
