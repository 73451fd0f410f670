// The login by e-mail: an address, and then the code that was sent to it.

import type { Proof } from "../worker/keys.js";
import { find, onSubmit } from "./dom.js";
import { engine } from "./engine.js";
import { rename } from "./errors.js";
import type { KeyRequest } from "./key-chooser.js";
import { run } from "./task.js";

export function addMailLogin(root: HTMLElement, request: KeyRequest): void {
  const [asking, typing] = [
    find(HTMLFormElement, ".address", root),
    find(HTMLFormElement, ".code", root),
  ];
  const [address, code] = [
    find(HTMLInputElement, "input", asking),
    find(HTMLInputElement, "input", typing),
  ];
  let proof: Proof & { login: string };
  root.hidden = false;

  onSubmit(asking, async () => {
    await run(find(HTMLElement, ".outcome", root), {}, async (task) => {
      task.step("Sending a code…");
      proof = { login: await engine.requestMailCode(address.value), email: address.value };
      typing.hidden = false;
      return [];
    });
    code.focus();
  });
  onSubmit(typing, () =>
    request.run(async (task) => {
      task.step("Getting your key…");
      await engine
        .confirmMailCode(proof.login, code.value)
        .catch(rename({ unauthenticated: "wrong-code", expired: "old-code" }));
      await request.fetch(proof);
    }),
  );
}
