// The Copy buttons. Only a file or a secure page gets the clipboard, so elsewhere they stay hidden.

const COPIED_MILLISECONDS = 1500;

for (const button of document.querySelectorAll("[data-copy]")) button.hidden = !navigator.clipboard;

document.addEventListener("click", async ({ target: button }) => {
  if (!button.dataset?.copy) return;
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Not allowed";
  }
  setTimeout(() => (button.textContent = button.dataset.label), COPIED_MILLISECONDS);
});
