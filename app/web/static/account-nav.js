// Tells the server this browser's time zone, and closes the account menu as people expect.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zone && window === top) document.cookie = `ndkata_zone=${zone}; path=/; max-age=31536000; samesite=lax`;

const menu = document.getElementById("account-menu");
for (const kind of ["click", "focusin"]) {
  document.addEventListener(kind, (event) => {
    if (menu && !menu.contains(event.target)) menu.open = false;
  });
}
menu?.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});
