// Browsers give the clipboard only to a file or a secure page, so elsewhere the buttons stay hidden.
for (const button of document.querySelectorAll("[data-copy]")) button.hidden = !navigator.clipboard;

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  const label = (target.dataset.label ??= target.textContent);
  target.textContent = await navigator.clipboard.writeText(target.dataset.copy).then(() => "Copied", () => "Not allowed");
  setTimeout(() => (target.textContent = label), 1500);
});
