// Who is logged in, and what this device remembers of them.

import { codeOf, rename } from "../problem.js";
import type { Account, Fetched } from "../worker/keys.js";
import { engine } from "./engine.js";
import { isPast } from "./identity.js";
import { forgetInvitation, hideInvitation, linkedInvitation } from "./invitation.js";
import { remembered, unfinished } from "./storage.js";
import { unsaved } from "./task.js";

export const INVITED_KEY = "invited key";

let current: Account | undefined;
let usedInvitation: string | undefined;
/** The accounts of lasting invitations, by the name of the transport key. */
const enrolled = new Map<string, Required<Account>>();
const listeners: (() => unknown)[] = [];

export const currentAccount = (): Account | undefined => current;

/** Whether a link has brought another invitation than the one that is in use. */
export const hasNewInvitation = (): boolean =>
  !!current?.isInvitation && ![undefined, usedInvitation].includes(linkedInvitation());

export const isRemembering = (): boolean => remembered.all("consent").length > 0;

export const hasEnrolment = (): boolean => enrolled.size > 0;

/** `listener` is called whenever the account or the keys have changed. */
export function onChange(listener: () => unknown): void {
  listeners.push(listener);
}

export async function changed(): Promise<void> {
  if (isRemembering() && (await store())) {
    unsaved.delete(INVITED_KEY);
    if (linkedInvitation() === usedInvitation) forgetInvitation();
  }
  await Promise.all(listeners.map((listener) => listener()));
}

export async function setAccount(account: Account): Promise<void> {
  remembered.clear("switching");
  current = account;
  await changed();
}

/** A provider would log the last person in again without asking. */
export const isSwitching = (): boolean =>
  current !== undefined || remembered.all("switching").length > 0;

/** Gets a key. An invitation counts as a login only once it has proved to be a lasting one. */
export async function fetchAs(
  account: Account,
  fetch: (account: Account) => Promise<Fetched>,
): Promise<void> {
  const { identity, enrolment } = await fetch(account).catch(async (error: unknown) => {
    const isAboutInvitation =
      account.isInvitation && !/one-time|until/.test((error as Error).message);
    const hasEnded =
      codeOf(error) === "unauthenticated" || (isAboutInvitation && codeOf(error) === "expired");
    if (hasEnded && account === current) await drop(account);
    if (!isAboutInvitation) throw error;
    return rename({
      spent: "spent-invitation",
      unauthenticated: "unknown-invitation",
      expired: "old-invitation",
    })(error);
  });
  if (identity.once) unsaved.add(identity.once);
  if (account.isInvitation && !account.enrolment) {
    hideInvitation();
    usedInvitation = linkedInvitation();
    if (enrolment) enrolled.set(enrolment.name, (current = { ...account, enrolment }));
    if (enrolment ?? !identity.once) unsaved.add(INVITED_KEY);
  }
  await changed();
}

/** Each thing has an entry of its own, so that no tab overwrites what another has added. */
async function store(): Promise<boolean> {
  const entries = (await engine.lastingKeys()).map(([name, text]) => [`key ${name}`, text]);
  for (const [name, account] of enrolled) {
    entries.push([`enrolment ${name}`, JSON.stringify(account)]);
    await engine.keepEnrolment(account.enrolment, true);
  }
  return isRemembering() && entries.every(([name = "", value = ""]) => remembered.set(name, value));
}

async function drop({ enrolment }: Account): Promise<void> {
  current = undefined;
  if (enrolment && enrolled.delete(enrolment.name)) remembered.clear(`enrolment ${enrolment.name}`);
  await changed();
}

/** Gives whether it worked. */
export async function setRemembering(remembers: boolean): Promise<boolean> {
  const isStored = remembers && remembered.set("consent", "yes") && (await store());
  if (isStored) void navigator.storage.persist();
  else {
    const all = storedEnrolments();
    remembered.clear();
    for (const { enrolment } of all) await engine.keepEnrolment(enrolment, false);
  }
  await changed();
  return isStored === remembers;
}

/** One damaged entry must not keep the page from starting. */
function storedEnrolments(): Required<Account>[] {
  return remembered.all("enrolment ").flatMap((text) => {
    try {
      const account = JSON.parse(text) as Required<Account>;
      return isPast(account.enrolment.until) ? [] : [account];
    } catch {
      return [];
    }
  });
}

export async function recall(): Promise<void> {
  await Promise.allSettled(remembered.all("key ").map((it) => engine.addKeyFile(new Blob([it]))));
  for (const account of storedEnrolments())
    enrolled.set(account.enrolment.name, (current = account));
  await changed();
}

const otherTabs = new BroadcastChannel(`logout ${location.pathname}`);
otherTabs.onmessage = () => {
  unfinished.clear();
  unsaved.clear();
  location.reload();
};

/** Leaves nothing with which the next person could get a key, in any tab. */
export async function logOut(): Promise<void> {
  const hadLogin = current?.isInvitation === false || remembered.all("switching").length > 0;
  [current, usedInvitation] = [undefined, undefined];
  for (const each of [remembered, unfinished, unsaved, enrolled]) each.clear();
  if (hadLogin) remembered.set("switching", "yes");
  otherTabs.postMessage(null);
  await engine.forgetKeys();
  await changed();
}
