// The browser's copies of edits that the server does not have yet, by person and exercise.
// Each tab keeps its own, and lists it with the other tabs' so that it outlasts the tab.

const PREFIX = "ndkata-draft:";

// Storage may be forbidden or full. The server's draft does not depend on it.
function attempt(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

// An older page stored one copy, not a list.
const listAt = (key) => [attempt(() => JSON.parse(localStorage.getItem(key))) ?? []].flat();

function store(key, copies) {
  if (copies.length) localStorage.setItem(key, JSON.stringify(copies));
  else localStorage.removeItem(key);
}

// A visitor's `person` is "".
export function browserDrafts(person, exercise) {
  const key = `${PREFIX}${person}:${exercise}`;
  const own = () => attempt(() => JSON.parse(sessionStorage.getItem(key)));
  const without = (...codes) => listAt(key).filter((copy) => !codes.includes(copy.code));
  return {
    own,
    read: () => own() ?? listAt(key).at(-1),
    codes: () => listAt(key).map((copy) => copy.code),
    write: (copy, formerCode) => attempt(() => {
      sessionStorage.setItem(key, JSON.stringify(copy));
      store(key, [...without(copy.code, formerCode), copy]);
      return true;
    }),
    forget: (...codes) => attempt(() => {
      if (codes.includes(own()?.code)) sessionStorage.removeItem(key);
      store(key, without(...codes));
    }),
  };
}

// The next person at a shared computer must not be offered what this one wrote before signing in.
document.getElementById("sign-out")?.addEventListener("submit", () => attempt(() => {
  sessionStorage.clear();
  const visitors = `${PREFIX}:`;
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(visitors))) {
    const theirs = key.replace(visitors, `${PREFIX}${document.body.dataset.person}:`);
    store(theirs, [...listAt(key), ...listAt(theirs)]);
    store(key, []);
  }
}));
