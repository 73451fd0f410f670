// The login by e-mail: an address, and then the code that was sent to it.

import { rename } from "../problem.js";
import { currentAccount, onChange } from "./account.js";
import { find, foreign, onSubmit } from "./dom.js";
import { engine } from "./engine.js";
import { unfinished } from "./storage.js";
import { run, type Task } from "./task.js";

interface Request {
  address: string;
  session: string;
}

const REFUSALS = {
  "invalid-argument": "not-an-address",
  "invalid-identity": "not-an-address",
  forbidden: "wrong-address",
  "rate-limited": "too-many-codes",
  unavailable: "no-mail",
};

export function addMailLogin(
  root: HTMLElement,
  logIn: (getSession: (task: Task) => Promise<string>) => unknown,
): void {
  const [asking, typing] = [
    find(HTMLFormElement, ".address", root),
    find(HTMLFormElement, ".code", root),
  ];
  const [address, code] = [
    find(HTMLInputElement, "input", asking),
    find(HTMLInputElement, "input", typing),
  ];
  // A phone may reload this page while its owner reads the mail.
  let [request] = unfinished.all("mail").map((it) => JSON.parse(it) as Request);
  const show = () => {
    typing.hidden = !request;
    find(HTMLElement, "button", asking).className = request ? "" : "main";
    find(HTMLElement, "strong", typing).replaceChildren(foreign(request?.address ?? ""));
  };
  root.hidden = false;
  if (request) address.value = request.address;
  show();

  onChange(() => {
    if (!request || currentAccount()?.credential !== request.session) return;
    unfinished.clear("mail");
    request = undefined;
    show();
  });

  onSubmit(asking, async () => {
    const outcome = find(HTMLElement, ".mail-outcome", root);
    await run(outcome, {}, async (task) => {
      task.step("Sending a code…");
      const typed = address.value.trim();
      request = {
        address: typed,
        session: await engine.requestMailCode(typed).catch(rename(REFUSALS)),
      };
      unfinished.set("mail", JSON.stringify(request));
      code.value = "";
      show();
      return [];
    });
    if (!outcome.hasChildNodes()) code.focus();
  });
  onSubmit(typing, () =>
    logIn(async (task) => {
      task.step("Checking the code…");
      const session = request?.session ?? "";
      await engine
        .confirmMailCode(session, code.value)
        .catch(rename({ unauthenticated: "wrong-code", expired: "old-code" }));
      return session;
    }),
  );
}
