import { problem } from "../problem.js";
import type { SiteDescription } from "../worker/site.js";
import { button, find, foreign, make, onSubmit, successCard } from "./dom.js";
import { engine } from "./engine.js";
import type { Wording } from "./errors.js";
import { showIdentity } from "./identity.js";
import { addKeyChooser } from "./key-chooser.js";
import { Picker } from "./picker.js";
import { saveBlob } from "./save.js";
import { forget, run } from "./task.js";
import { copyButton } from "./text.js";

const WORDING: Wording = {
  "nothing-chosen": ["There is nothing to sign", "Choose a file, or type some text."],
  "no-signing-key": [
    "You need a key that can sign",
    "Get a signing key above. Some keys can only open files.",
  ],
  expired: ["This key has expired", "Get a current signing key above."],
  forbidden: [
    "You are not allowed to get a signing key",
    "Log in as someone else, or ask your administrator.",
  ],
};

const panel = find(HTMLElement, "#sign");
const [outcome, signers] = [find(HTMLElement, ".outcome", panel), find(HTMLElement, "#signers")];

export function startSign(site: SiteDescription): void {
  const [form, onChange] = [find(HTMLFormElement, "#signing"), forget.bind(undefined, outcome)];
  const picker = new Picker(find(HTMLElement, ".picker", panel), onChange);
  for (const part of [form, signers]) part.addEventListener("input", onChange);
  // A key may have been added on another tab.
  find(HTMLElement, "#tab-sign").addEventListener("click", () => void showSigners());
  addKeyChooser(find(HTMLElement, ".key", panel), site, {
    fetch: (proof) => engine.fetchToSign(proof),
    run: (getKey) =>
      run(outcome, WORDING, async (task) => {
        const before = (await Promise.all([engine.signers(), getKey(task)]))[0].length;
        if ((await showSigners()) === before) throw problem("no-signing-key");
        return [];
      }),
  });

  onSubmit(form, () =>
    run(outcome, WORDING, async (task) => {
      const [file] = picker.files("text.txt");
      if (!file) throw problem("nothing-chosen");
      const signer = Number(signers.querySelector<HTMLInputElement>(":checked")?.value);
      const context = find(HTMLInputElement, "#sign-context").value;
      return [showResult(file, await engine.sign(signer, file, context, task.step("Signing…")))];
    }),
  );
}

/** Lists any new signers, selects the newest, and returns the number of signers. */
async function showSigners(): Promise<number> {
  const identities = await engine.signers();
  identities.slice(signers.children.length).forEach((identity) => {
    const value = String(signers.children.length);
    const choice = make("input", { type: "radio", name: "signer", value, checked: true });
    signers.append(make("label", { className: "choice" }, choice, showIdentity(identity)));
  });
  return identities.length;
}

function showResult(file: File, signature: string): HTMLElement {
  const name = `${file.name}.sig`;
  const save = () => {
    saveBlob(new Blob([signature]), name);
  };
  const actions = [button("Download", save, "main"), copyButton(signature)];
  const row = make("li", {}, foreign(name), make("span", { className: "actions" }, ...actions));
  return successCard(
    "Signed",
    make("ul", { className: "files" }, row),
    make(
      "p",
      {},
      "Send this signature together with the signed file or text. Any change to the file or text makes the signature invalid.",
    ),
  );
}
