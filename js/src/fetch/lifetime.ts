/** How long an unused transport key is kept, in milliseconds. A server repeats a key for one day. */
export const LIFETIME = 2 * 24 * 3600 * 1000;
