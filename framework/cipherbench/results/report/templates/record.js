// A figure links to #record-N, which opens that record. Its address can therefore be shared.
const records = JSON.parse(document.getElementById("records").textContent);
const dialog = document.querySelector("dialog");

function showRecord() {
  const values = records.rows[location.hash.replace("#record-", "")];
  if (!Array.isArray(values)) return;
  const facts = Object.fromEntries(records.fields.map((name, index) => [name, values[index]]));
  dialog.querySelector("h2").textContent = `${facts.variant} on ${facts.platform}`;
  dialog.querySelector("pre").textContent =
    facts["provenance.command"] || "This figure was read from a file that names no command.";
  const list = dialog.querySelector("dl");
  list.replaceChildren();
  for (const [name, value] of Object.entries(facts)) {
    if (value === null || value === "" || name === "provenance.command") continue;
    list.appendChild(document.createElement("dt")).textContent = name;
    list.appendChild(document.createElement("dd")).textContent = value;
  }
  if (!dialog.open) dialog.showModal();
}

dialog.addEventListener("close", () => history.replaceState(null, "", location.href.split("#")[0]));
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
addEventListener("hashchange", showRecord);
showRecord();
