// The steps of a launch that only the browser can take.

import { go, post } from "./visit.js";

const PATIENCE_MILLISECONDS = 2500;

// Gives the answer of the platform's storage, or null if there is none to be had.
function askStorage({ frame, origin, key }, subject, value) {
  return new Promise((resolve) => {
    const id = crypto.randomUUID();
    addEventListener("message", ({ data, origin: from }) => {
      const isAnswer = data?.message_id === id && data.subject === `${subject}.response`;
      if (isAnswer && from === origin) resolve(data.error ? null : data);
    });
    setTimeout(resolve, PATIENCE_MILLISECONDS, null);
    try {
      const target = frame === "_parent" ? parent : parent.frames[frame];
      target.postMessage({ subject, message_id: id, key, value }, origin);
    } catch {
      resolve(null);
    }
  });
}

function keepsCookies() {
  try {
    document.cookie = "ndkata_probe=1; Max-Age=10; Secure; SameSite=None; Partitioned";
    return document.cookie.includes("ndkata_probe=");
  } catch {
    return false;
  }
}

function giveUp() {
  document.getElementById("opening").hidden = true;
  document.getElementById("stuck").hidden = false;
}

const steps = {
  async login({ storage, proof, onward }) {
    const isStored = storage && (await askStorage(storage, "lti.put_data", proof));
    if (isStored || keepsCookies()) location.replace(onward);
    else giveUp();
  },
  async prove({ storage, fields }) {
    const answer = await askStorage(storage, "lti.get_data");
    post("/lti/launch", { ...fields, proof: answer?.value ?? "" });
  },
  enter: ({ visit, path }) => go(visit, path),
  resume: () => (history.state?.visit ? go(history.state.visit, history.state.path) : giveUp()),
  send: () => document.forms[0].submit(),
  close: () => (opener ?? parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*"),
};

const step = JSON.parse(document.getElementById("step")?.textContent ?? "null");
if (step) steps[step.name](step);
