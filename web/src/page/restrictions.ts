// The unlock time, the expiry and one-time opening. Their section may be closed, so its title says what is set.

import { problem } from "../problem.js";
import { find } from "./dom.js";
import { tag } from "./identity.js";

export interface Restrictions {
  after: string | undefined;
  until: string | undefined;
  once: boolean;
}

const section = find(HTMLDetailsElement, "#restrictions");
const field = (id: string) => find(HTMLInputElement, `#${id}`);

section.addEventListener("input", () => {
  const set = {
    "unlock time": field("after").value,
    expiry: field("until").value,
    "one time": field("once").checked,
  };
  const names = Object.entries(set).flatMap(([name, value]) => (value ? [name] : []));
  find(HTMLElement, "summary span", section).replaceChildren(
    ...(names.length > 0 ? [tag(`set: ${names.join(", ")}`)] : []),
  );
});

export function restrictions(): Restrictions {
  const [after, until] = ["after", "until"].map((id) => {
    const input = field(id);
    input.ariaInvalid = String(!input.validity.valid);
    if (input.validity.valid) return input.value ? new Date(input.value).toISOString() : undefined;
    showRestrictions();
    throw problem("incomplete-time", input.parentElement?.textContent.trim());
  });
  if (until && (until <= (after ?? "") || Date.parse(until) <= Date.now())) {
    showRestrictions();
    throw problem("invalid-time");
  }
  return { after, until, once: field("once").checked };
}

function showRestrictions(): void {
  section.open = true;
}
