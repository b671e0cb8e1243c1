// Controls that need JavaScript stay hidden without it.
for (const control of document.querySelectorAll("button[hidden], input[hidden]")) control.hidden = false;

for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", () => {
    // A leading apostrophe keeps a spreadsheet from running a label as a formula.
    const text = cell => cell.textContent.replace(/\s+/g, " ").replace(/^(?![-+]?[\d.,]+$)[=+\-@"]/, "'$&");
    const rows = button.parentElement.querySelectorAll("tr");
    const lines = Array.from(rows, row => Array.from(row.cells, text).join("\t"));
    // The newer clipboard call is refused in a notebook's frame and over plain HTTP.
    document.addEventListener("copy", event => {
      event.clipboardData.setData("text/plain", lines.join("\n"));
      event.preventDefault();
      button.textContent = button.dataset.done;
    }, {once: true});
    document.execCommand("copy");
  });
}

// In a notebook's frame, a link to an anchor would load the notebook itself.
if (location.protocol === "about:") {
  for (const link of document.querySelectorAll('a[href^="#"]')) link.href = "about:srcdoc" + link.hash;
}

// Paper cannot unfold, so the rest of a long table or list of criteria is opened for it.
addEventListener("beforeprint", () => {
  for (const rest of document.querySelectorAll(".block > details, .verdict > details")) rest.open = true;
});
