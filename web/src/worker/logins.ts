// What the page's logins need of the package.

import * as byname from "byname";

import { BASE } from "./site.js";

export const loginNonce = (): Promise<string> => byname.loginNonce(BASE);

export const requestMailCode = (address: string): Promise<string> =>
  byname.requestMailCode(BASE, address);

export const confirmMailCode = (session: string, code: string): Promise<void> =>
  byname.confirmMailCode(BASE, session, code);

export const fetchHolder = (credential: byname.Credential): Promise<string> =>
  byname.fetchHolder(BASE, credential);
