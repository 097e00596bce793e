import { sdkConnector } from './sdkConnector.js';

/** In a bundle the SDK comes along: a chunk of its own would only add bytes and a round trip. */
export const loadSdk = () => Promise.resolve({ sdkConnector });
