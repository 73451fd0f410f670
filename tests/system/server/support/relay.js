// A proxy in front of a key server, which can overhear, change or lose what concerns a key.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** `request` may change its argument. `reply` gives what to send on, or null to hang up. */
export async function relay(t, { url }, { request = () => {}, reply = (body) => body }) {
  const server = createServer(async (incoming, outgoing) => {
    const isForKey = incoming.url === "/v1/keys";
    const sent = isForKey ? JSON.parse(await text(incoming)) : undefined;
    if (sent) await request(sent);
    const headers = { "content-type": "application/json" };
    const { method } = incoming;
    const response = await fetch(url + incoming.url, {
      method,
      headers,
      body: JSON.stringify(sent),
    });
    const body = isForKey ? reply(await response.json()) : await response.json();
    if (body === null) outgoing.destroy();
    else outgoing.writeHead(response.status, headers).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.close(), server.closeAllConnections()));
  return { url: `http://127.0.0.1:${server.address().port}` };
}
