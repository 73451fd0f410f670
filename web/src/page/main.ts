import type { SiteDescription } from "../worker/site.js";
import { startAccountBar } from "./account-bar.js";
import { recall } from "./account.js";
import { find } from "./dom.js";
import { startEncrypt } from "./encrypt.js";
import { engine, failedToStart, scriptUrl } from "./engine.js";
import { explain } from "./errors.js";
import { startOpen } from "./open.js";
import { startService } from "./save.js";
import { startSign } from "./sign.js";
import { followAddress } from "./tabs.js";
import { startVerify } from "./verify.js";

/** The copy for use offline is several times the first page, and must not slow the first task. */
const COPY_AFTER_MILLISECONDS = 5000;

const status = find(HTMLElement, "#status");

async function start(site: SiteDescription): Promise<void> {
  const groups = site.fingerprint.match(/.{8}/g) ?? [];
  find(HTMLElement, "#fingerprint").textContent = groups.join(" ");
  find(HTMLElement, "#scheme").textContent = site.scheme;
  find(HTMLElement, "#insecure").hidden = isSecureContext;
  startAccountBar();
  startEncrypt(site);
  startOpen(site);
  startSign(site);
  startVerify();
  followAddress();
  await recall();
  status.hidden = true;
  for (const part of document.querySelectorAll<HTMLElement>(".when-ready")) part.hidden = false;
  // Without service workers, the page works online all the same.
  setTimeout(() => void prepareForOffline().catch(() => undefined), COPY_AFTER_MILLISECONDS);
}

async function prepareForOffline(): Promise<void> {
  await engine.fetchStatuses();
  await navigator.serviceWorker.register(scriptUrl("offline.js"));
  await startService();
}

Promise.race([engine.describeSite(), failedToStart])
  .then(start)
  .catch((error: unknown) => {
    status.replaceChildren(explain(error, {}));
  });
