// The ways to get a key, for opening and for signing alike.

import { codeOf, problem, rename } from "../problem.js";
import type { Account } from "../worker/keys.js";
import type { SiteDescription } from "../worker/site.js";
import { changed, currentAccount, onChange, setAccount } from "./account.js";
import { button, find, foreign, onSubmit } from "./dom.js";
import { engine } from "./engine.js";
import { codeIn, linkedInvitation } from "./invitation.js";
import { addMailLogin } from "./mail.js";
import { logInWithPopup } from "./popup.js";
import { idle, type Task } from "./task.js";

/** Someone who can fetch a key, or the `id`s of a key file that is now loaded. */
export type Way = Account | string[];

/** Runs `choose` as the start of a task, and goes on with its result. */
export type KeyRequest = (choose: (task: Task) => Promise<Way>) => Promise<void>;

export function addKeyChooser(root: HTMLElement, site: SiteDescription, request: KeyRequest): void {
  root.append(find(HTMLTemplateElement, "#key-chooser").content.cloneNode(true));
  const logIn = (getCredential: (task: Task) => Promise<Account["credential"]>) =>
    request(async (task) => {
      const credential = await getCredential(task);
      const account = { credential, id: await engine.fetchHolder(credential), isInvitation: false };
      await setAccount(account);
      return account;
    });
  const useInvitation = (typed: string) =>
    request(async (task) => {
      task.step("Getting your key…");
      const credential = codeIn(typed);
      const id = await engine
        .fetchHolder(credential)
        .catch(rename({ unauthenticated: "unknown-invitation" }));
      return { credential, id, isInvitation: true };
    });

  const own = button("", () => request(() => Promise.resolve(currentAccount() ?? [])), "main own");
  const linked = button("Use my invitation", () => useInvitation(linkedInvitation() ?? ""), "main");
  const show = () => {
    const [account, invitation] = [currentAccount(), linkedInvitation()];
    own.replaceChildren("Continue as ", foreign(account?.id ?? ""));
    own.hidden = !account;
    linked.hidden = !site.hasServer || !invitation || invitation === account?.credential;
  };
  addEventListener("hashchange", show);
  onChange(show);
  const onLate = (credential: Account["credential"]) =>
    idle().then(() => logIn(() => Promise.resolve(credential)));
  const logins = site.logins.map((login, _, all) => {
    const label = all.length > 1 ? `Log in with ${login.name}` : "Log in";
    return button(label, () => logIn((task) => logInWithPopup(login, task, onLate)), "main");
  });
  find(HTMLElement, ".actions", root).prepend(own, linked, ...logins);
  if (site.hasMail) addMailLogin(find(HTMLElement, ".mail", root), logIn);

  const form = find(HTMLFormElement, ".invitation", root);
  form.closest("details")?.toggleAttribute("hidden", !site.hasServer);
  onSubmit(form, () => useInvitation(find(HTMLInputElement, "input", form).value));
  takeKeyFiles(root, request);
}

function takeKeyFiles(root: HTMLElement, request: KeyRequest): void {
  const input = find(HTMLInputElement, "[type=file]", root);
  const form = find(HTMLFormElement, ".passphrase", root);
  const passphrase = find(HTMLInputElement, "input", form);
  let chosen = new Blob();

  const read = () =>
    request(async (task) => {
      task.step("Reading your key…");
      const typed = passphrase.value;
      [passphrase.value, form.hidden] = ["", true];
      if (chosen.size === 0) throw problem("empty-file");
      const ids = await engine.addKeyFile(chosen, typed).catch((error: unknown) => {
        form.hidden = !codeOf(error).includes("passphrase");
        throw error;
      });
      await changed();
      return ids;
    });
  input.addEventListener("change", () => {
    chosen = input.files?.[0] ?? chosen;
    input.value = "";
    void idle().then(read);
  });
  onSubmit(form, read);
}
