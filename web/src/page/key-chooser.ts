// The ways to get a key, for opening and for signing alike.

import { problem } from "../problem.js";
import type { Proof } from "../worker/keys.js";
import type { SiteDescription } from "../worker/site.js";
import { button, find, make, onSubmit } from "./dom.js";
import { engine } from "./engine.js";
import { codeOf } from "./errors.js";
import { offerToFinish } from "./finish.js";
import { showIdentity } from "./identity.js";
import { addMailLogin } from "./mail.js";
import { linkedInvitation, withInvitation, withLogin } from "./proofs.js";
import { saveBlob } from "./save.js";
import { type Task, unsaved } from "./task.js";

export interface KeyRequest {
  /** Asks the key server. */
  fetch(proof: Proof): Promise<void>;
  /** Runs `getKey` as a task, and then continues with the key. */
  run(getKey: (task: Task) => Promise<void>): Promise<void>;
}

const USES = {
  decrypt: "This key can only open files for exactly this identity: ",
  sign: "This key can only sign as ",
  both: "This key can open files and sign as ",
};

export function addKeyChooser(root: HTMLElement, site: SiteDescription, request: KeyRequest): void {
  root.append(find(HTMLTemplateElement, "#key-chooser").content.cloneNode(true));
  const fetch = (task: Task) => (proof: Proof) => {
    task.step("Getting your key…");
    return request.fetch(proof);
  };
  const useInvitation = (typed: string) =>
    request.run(async (task) => {
      await withInvitation(typed, fetch(task));
      await offerToKeep();
    });

  const linked = button("Use my invitation", () => useInvitation(linkedInvitation() ?? ""), "main");
  const showLinked = () => (linked.hidden = !site.hasServer || !linkedInvitation());
  addEventListener("hashchange", showLinked);
  showLinked();
  const logins = site.logins.map((login, _, all) => {
    const label = all.length > 1 ? `Log in with ${login.name}` : "Log in";
    return button(label, () => request.run((task) => withLogin(login, task, fetch(task))), "main");
  });
  find(HTMLElement, ".actions", root).prepend(linked, ...logins);
  if (site.hasMail) addMailLogin(find(HTMLElement, ".mail", root), request);

  const code = find(HTMLInputElement, "[name=invitation]", root);
  find(HTMLElement, "details", root).hidden = !site.hasServer;
  onSubmit(find(HTMLFormElement, ".invitation", root), () => useInvitation(code.value));
  takeKeyFiles(root, request);
}

function takeKeyFiles(root: HTMLElement, request: KeyRequest): void {
  const input = find(HTMLInputElement, "[type=file]", root);
  const form = find(HTMLFormElement, ".passphrase", root);
  const passphrase = find(HTMLInputElement, "input", form);
  let chosen = new Blob();

  const read = () =>
    request.run(async (task) => {
      task.step("Reading your key…");
      const typed = passphrase.value;
      [passphrase.value, form.hidden] = ["", true];
      await engine.addKeyFile(chosen, typed).catch((error: unknown) => {
        form.hidden = !codeOf(error).includes("passphrase");
        const isOther = !/passphrase|invalid-key|load-failed/.test(codeOf(error));
        throw isOther ? problem("not-a-key", (error as Error).message) : error;
      });
    });
  input.addEventListener("change", () => {
    chosen = input.files?.[0] ?? chosen;
    input.value = "";
    void read();
  });
  onSubmit(form, read);
}

async function offerToKeep(): Promise<void> {
  const { file, keys } = await engine.invitedKeys();
  if (keys.length === 0) return;
  unsaved.add("invited key");
  const finishing = offerToFinish(() => engine.finishInvited());
  const save = button("Save my key", () => {
    saveBlob(file, "byname.key");
    unsaved.delete("invited key");
    finishing.hidden = false;
  });
  const advice =
    "Your invitation is now used, and this page does not keep your key. " +
    "To use the key another day, save it where only you can read it.";
  const rows = keys.map(({ identity, use }) => make("p", {}, USES[use], showIdentity(identity)));
  find(HTMLElement, "#keep").replaceChildren(
    make("div", { className: "card" }, make("p", {}, advice), ...rows, save, finishing),
  );
}
