/** Loads the SDK, and all that stands on it, when the first real server needs it. It takes longer than the rest of rxmcp. */
export const loadSdk = () => import('./sdkConnector.js');
