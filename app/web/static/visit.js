// How a visit's secret travels. app/web/frames.py reads it.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "";

// Written in characters that no form encodes.
export const pass = (visit, method) => `lms_visit.${method}.${visit}.${zone.replaceAll("/", "*")}`;

export const hidden = (name, value = "") =>
  Object.assign(document.createElement("input"), { type: "hidden", name, value });

export function post(action, fields) {
  const form = Object.assign(document.createElement("form"), { method: "post", action });
  form.append(...Object.entries(fields).map(([name, value]) => hidden(name, value)));
  document.body.append(form);
  form.submit();
}

export const go = (visit, address) => post(address, { [pass(visit, "GET")]: "" });
