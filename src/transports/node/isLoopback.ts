/** Host names as `URL` spells them. The addresses 0.0.0.0 and :: lead to this machine too. */
const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::(1|ffff:7f\w\w:\w+)?\])$/;

/** Whether a URL names this machine. */
export const isLoopback = (url: URL): boolean => LOOPBACK.test(url.hostname);
