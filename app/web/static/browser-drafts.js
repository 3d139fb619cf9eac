// The browser's copy of edits that the server does not have yet. It is removed once the server
// has them, and is kept by person. A visitor's lasts only as long as the tab.

const PREFIX = "ndkata-draft:";

export function browserDraft(person, exercise) {
  const key = `${PREFIX}${person}:${exercise}`;
  // Storage may be forbidden or full. The server's draft does not depend on it.
  const attempt = (use) => {
    try {
      return use(sessionStorage, person ? localStorage : sessionStorage);
    } catch {
      return null;
    }
  };
  return {
    // The tab's own copy comes first, so that two offline tabs each keep their work.
    read: () => attempt((tab, all) => JSON.parse(tab.getItem(key) ?? all.getItem(key))),
    write: (draft) => attempt((...stores) => {
      for (const store of stores) store.setItem(key, JSON.stringify(draft));
      return true;
    }),
    // Another tab may have written over the copy that they share.
    holds: (code) => attempt((_, all) => JSON.parse(all.getItem(key))?.code === code),
    forget: (code) => attempt((...stores) => {
      for (const store of stores) {
        if (JSON.parse(store.getItem(key))?.code === code) store.removeItem(key);
      }
    }),
  };
}

// The next person at a shared computer must not be offered them.
document.getElementById("sign-out")?.addEventListener("submit", () => sessionStorage.clear());
