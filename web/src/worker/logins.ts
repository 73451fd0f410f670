// What the page's logins need of the package.

import * as byname from "byname";

import { BASE } from "./site.js";

export function loginNonce(): Promise<string> {
  return byname.loginNonce(BASE);
}

export function requestMailCode(address: string): Promise<string> {
  return byname.requestMailCode(BASE, address);
}

export function confirmMailCode(session: string, code: string): Promise<void> {
  return byname.confirmMailCode(BASE, session, code);
}
