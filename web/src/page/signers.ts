// Choosing who signs, for Encrypt and for Sign.

import { codeOf, problem, rename } from "../problem.js";
import type { Account } from "../worker/keys.js";
import type { Signer } from "../worker/signers.js";
import type { SiteDescription } from "../worker/site.js";
import { currentAccount, fetchAs, onChange } from "./account.js";
import { type Child, find, foreign, hint, make } from "./dom.js";
import { engine } from "./engine.js";
import type { Wording } from "./errors.js";
import { showIdentity, tag } from "./identity.js";
import { addKeyChooser } from "./key-chooser.js";
import { run, type Task } from "./task.js";

export const SIGNER_WORDING = {
  "no-signing-key": [
    "You need a key that can sign",
    "Log in, or use another key above. Some keys can only open files.",
  ],
  "may-not-sign": [
    "You are not allowed to sign",
    "Use another account or key, or ask your administrator.",
  ],
  "signer-expired": ["This key has expired", "Choose a current key above, or log in to get one."],
  "signer-not-yet-valid": [
    "This key is not valid yet",
    "Check your clock, or choose a current key above.",
  ],
  "signer-revoked": [
    "This key was revoked or replaced",
    "Log out, and get your new key by a new login or invitation, or ask your administrator.",
  ],
} as const satisfies Wording;

/** A key, someone whose key is yet to be fetched, or nobody. */
type Choice = Signer | Account | undefined;

export class Signers {
  #chosen: Choice;
  /** The name of the key that the user has picked, or "" for nobody. */
  #picked: string | undefined;
  #listed = "";
  readonly #list: HTMLElement;

  /** With `isOptional`, "nobody" is among the choices, and keys that are not valid are left out. */
  constructor(
    panel: HTMLElement,
    site: SiteDescription,
    private readonly isOptional: boolean,
  ) {
    this.#list = find(HTMLElement, ".signers", panel);
    onChange(() => this.#show());
    addKeyChooser(find(HTMLElement, ".key", panel), site, (choose) =>
      run(find(HTMLElement, ".outcome", panel), SIGNER_WORDING, async (task) => {
        [this.#picked, this.#listed] = [undefined, ""];
        const way = await choose(task);
        const signs = async (ids: string[]) =>
          (await engine.signers()).some(
            (it) => ids.includes(it.identity.id) && (it.isValid || !isOptional),
          );
        if (!Array.isArray(way)) await fetchSigner(way, task);
        else if (!(await signs(way))) throw problem("no-signing-key");
        this.#list.parentElement?.querySelector("details")?.removeAttribute("open");
        return [];
      }),
    );
  }

  async chosen(task: Task): Promise<Signer | undefined> {
    const choice = this.#chosen;
    // If this key has expired meanwhile, signing says so, and the list then has the others.
    void this.#show();
    return choice && "credential" in choice ? fetchSigner(choice, task) : choice;
  }

  decline(): void {
    this.#list.querySelector<HTMLElement>("label:last-child input")?.click();
  }

  async #show(): Promise<void> {
    const [signers, account] = [await engine.signers(), currentAccount()];
    const listed = JSON.stringify([signers, account?.id]);
    if (listed === this.#listed) return;
    this.#listed = listed;

    const valid = signers.filter((it) => it.isValid);
    const own = valid.findLast((it) => it.identity.id === account?.id) ?? account;
    const choices: Choice[] = [
      ...(own && own === account ? [own] : []),
      ...(this.isOptional ? valid : signers),
    ];
    const picked = choices.find((it) => it && "name" in it && it.name === this.#picked);
    this.#chosen =
      this.#picked === "" ? undefined : (picked ?? own ?? valid.at(-1) ?? choices.at(-1));
    if (this.isOptional && choices.length > 0) choices.push(undefined);
    const name = this.isOptional ? "sender" : "signer";
    this.#list.replaceChildren(
      ...choices.map((choice) => {
        const onchange = () =>
          ([this.#chosen, this.#picked] = [
            choice,
            !choice ? "" : "name" in choice ? choice.name : undefined,
          ]);
        const radio = make("input", {
          type: "radio",
          name,
          checked: choice === this.#chosen,
          onchange,
        });
        return make("label", { className: "choice" }, radio, labelOf(choice));
      }),
    );
  }
}

function labelOf(choice: Choice): Child {
  if (!choice) return "Nobody: do not sign";
  if ("credential" in choice) return make("strong", {}, foreign(choice.id));
  return showIdentity(choice.identity, !choice.isValid && tag("not valid now"));
}

async function fetchSigner(account: Account, task: Task): Promise<Signer> {
  task.step("Getting your key…");
  await fetchAs(account, (it) => engine.fetchToSign(it)).catch(
    rename({ forbidden: "may-not-sign" }),
  );
  const signer = (await engine.signers()).findLast((it) => it.identity.id === account.id);
  if (!signer) throw problem("may-not-sign");
  return signer;
}

/** Does `work` again without time stamps if the server gives none. Also gives a line that says so. */
export async function withStampIfPossible<S extends Signer | undefined, T>(
  signer: S,
  work: (signer: S) => Promise<T>,
): Promise<[T, HTMLElement | false]> {
  try {
    return [await work(signer), false];
  } catch (error) {
    if (!signer?.server || !["unavailable", "load-failed"].includes(codeOf(error))) throw error;
    const warning =
      "The key server could not be reached, so the signature has no time stamp. It counts only while your key does.";
    return [await work({ ...signer, server: undefined }), hint(warning)];
  }
}
