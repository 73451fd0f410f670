// A login in a window of its own.

import { problem } from "../problem.js";
import type { Account } from "../worker/keys.js";
import type { Login } from "../worker/site.js";
import { isSwitching } from "./account.js";
import type { Task } from "./task.js";

let latest: AbortController | undefined;

/**
 * Must be called from a click handler, or the browser blocks the window. Some providers cut the window off,
 * and it then looks closed while the login goes on. `onLate` gets such a login.
 */
export async function logInWithPopup(
  login: Login,
  task: Task,
  onLate: (credential: Account["credential"]) => unknown,
): Promise<Account["credential"]> {
  const popup = window.open("", "_blank", "popup,width=520,height=680");
  if (!popup) throw problem("login-blocked");
  task.step("Use the other window to log in");
  latest?.abort();
  const controller = (latest = new AbortController());
  task.signal.addEventListener("abort", () => {
    controller.abort();
  });

  let watch: number | undefined;
  const onAnswer = () => {
    clearInterval(watch);
  };
  const attempt = { popup, forceLogin: isSwitching(), signal: controller.signal, onAnswer };
  const loggingIn = import("./oidc.js")
    .then(({ logIn }) => logIn(login, attempt))
    .catch((error: unknown) => {
      popup.close();
      const { error_description: said = "" } = error as { error_description?: string };
      throw controller.signal.aborted ? error : problem("login-failed", said);
    });
  const closed = new Promise<never>((_, reject) => {
    watch = setInterval(() => {
      if (!popup.closed) return;
      reject(problem("login-closed"));
      loggingIn.then(onLate, () => undefined);
    }, 500);
  });
  return Promise.race([loggingIn, closed]).finally(onAnswer);
}
