// Mailpit: a real mail server on loopback, which keeps what it gets.

import { spawn } from "node:child_process";
import { once } from "node:events";

import { eventually, freeAddress } from "./deployment.js";

/** Lets everyone outside acme.test have their keys. */
export const BY_MAIL = `
  [[allow]]
  provider = "mail"
  ids = { any_address = true, except = ["acme.test"] }
  use = "both"
`;

export async function startMailpit(t, ...flags) {
  const [smtp, web] = [await freeAddress(), await freeAddress()];
  const offline = ["--disable-version-check", "--smtp-disable-rdns"];
  const child = spawn("mailpit", ["--smtp", smtp, "--listen", web, ...offline, ...flags], {
    stdio: "ignore",
  });
  const ended = once(child, "close");
  const stop = () => (child.kill(), ended);
  t.after(stop);
  const get = async (path) => (await fetch(`http://${web}/api/v1/${path}`)).json();
  await eventually(() => get("info").catch(() => false));

  const read = new Set();
  /** Waits for an unread mail to this address. */
  async function mailTo(address) {
    const isNew = ({ ID, To }) => !read.has(ID) && To[0].Address === address;
    const { ID } = await eventually(async () => (await get("messages")).messages.findLast(isNew));
    read.add(ID);
    return get(`message/${ID}`);
  }
  return {
    ...{ stop, mailTo },
    config: (login = "", query = "") =>
      `[mail]\nurl = "smtp://${login}${smtp}${query}"\nsender = "Keys <keys@acme.test>"\n`,
    count: async () => (await get("messages")).total,
    codeFor: async (address) => /\w{5}-\w{5}-\w{5}/.exec((await mailTo(address)).Text)[0],
  };
}
