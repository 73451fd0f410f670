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

export async function setAccount(account: Account | undefined): Promise<void> {
  // A provider would log the same person in again without asking.
  if (current && !account) unfinished.set("switching", "yes");
  current = account;
  await changed();
}

export const isSwitching = (): boolean =>
  current !== undefined || unfinished.all("switching").length > 0;

/** Gets a key. An invitation counts as a login only once it has proved to be a lasting one. */
export async function fetchAs(
  account: Account,
  fetch: (account: Account) => Promise<Fetched>,
): Promise<void> {
  const { identity, enrolment } = await fetch(account).catch(async (error: unknown) => {
    const isOneTime = (error as Error).message.includes("one-time");
    if (codeOf(error) === "unauthenticated" && account === current) await setAccount(undefined);
    if (!account.isInvitation || isOneTime) throw error;
    return rename({ spent: "spent-invitation", unauthenticated: "unknown-invitation" })(error);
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

export async function setRemembering(remembers: boolean): Promise<void> {
  if (remembers) remembered.set("consent", "yes");
  else {
    const all = storedEnrolments();
    remembered.clear();
    for (const { enrolment } of all) await engine.keepEnrolment(enrolment, false);
    if (all.length > 0) unsaved.add(INVITED_KEY);
  }
  await changed();
}

function storedEnrolments(): Required<Account>[] {
  return remembered.all("enrolment ").map((it) => JSON.parse(it) as Required<Account>);
}

export async function recall(): Promise<void> {
  // One damaged entry must not keep the page from starting.
  await Promise.allSettled(remembered.all("key ").map((it) => engine.addKeyFile(new Blob([it]))));
  for (const account of storedEnrolments().filter((it) => !isPast(it.enrolment.until)))
    enrolled.set(account.enrolment.name, (current = account));
  await changed();
}

/** Reloading ends the worker with its keys, and clears whatever was opened. */
export async function logOut(): Promise<void> {
  const all = [...enrolled.values(), ...storedEnrolments()];
  remembered.clear();
  unfinished.clear();
  unfinished.set("switching", "yes");
  await Promise.allSettled([
    engine.finishInvited(),
    ...all.map((it) => engine.endEnrolment(it.enrolment)),
  ]);
  unsaved.clear();
  location.reload();
}
