// The tabs beside the editor. Without a script their panels follow one another.

const tabs = [...document.querySelectorAll(".tabs [role=tab]")];
const nameOf = (tab) => tab.getAttribute("aria-controls");

export const currentTab = () => nameOf(tabs.find((tab) => tab.ariaSelected === "true"));

export function openTab(name) {
  for (const tab of tabs) {
    const [panel, chosen] = [document.getElementById(nameOf(tab)), nameOf(tab) === name];
    Object.assign(tab, { ariaSelected: chosen, tabIndex: chosen ? 0 : -1 });
    Object.assign(panel, { role: "tabpanel", tabIndex: 0, hidden: !chosen });
    panel.setAttribute("aria-labelledby", tab.id);
  }
  document.querySelector(".workspace").dataset.opensOn = name;
  document.getElementById(name).dispatchEvent(new Event("opened"));
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => openTab(nameOf(tab)));
  tab.addEventListener("keydown", ({ key }) => {
    const target = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[key];
    if (target === undefined) return;
    tabs.at(target).focus();
    tabs.at(target).click();
  });
});

openTab(currentTab());
