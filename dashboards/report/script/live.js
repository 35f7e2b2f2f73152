// Keeping a live page up to date. The view stays as the reader left it.

function followServer(page) {
  const button = document.getElementById("live");
  let paused = false;
  const show = (text) => {
    button.textContent = text;
    button.setAttribute("aria-pressed", text === "Live");
  };
  button.addEventListener("click", () => {
    paused = !paused;
    show(paused ? "Paused" : "Live");
  });

  async function update() {
    if (!paused && !document.hidden) {
      const content = await fetch("?update").then((response) => (response.ok ? response.text() : ""), () => "");
      if (content && !paused) await renew(page, new DOMParser().parseFromString(content, "text/html"));
      if (!paused) show(content ? "Live" : "Server stopped");
    }
    setTimeout(update, 2000);
  }
  setTimeout(update, 2000);
}

// renew takes in content that the server's templates made, as they made this page.
async function renew(page, fresh) {
  for (const old of document.querySelectorAll(".renewed")) {
    const replacement = fresh.getElementById(old.id);
    for (const open of old.querySelectorAll("details[open]")) fresh.getElementById(open.id)?.setAttribute("open", "");
    // Replacing text would take away a selection that is about to be copied.
    const selected = !getSelection().isCollapsed && old.contains(getSelection().anchorNode);
    if (!selected && !replacement.isEqualNode(old)) old.replaceChildren(...replacement.childNodes);
  }
  page.view.data = page.data = await loadData();
  page.draw();
}
