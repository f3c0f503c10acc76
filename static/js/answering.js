// Keyboard shortcuts for the question on the page.

const IMPORTANCE_KEYS = ["KeyQ", "KeyW", "KeyE", "KeyR", "KeyT"];

function controlFor(event, asking) {
  const nth = (name, index) => asking.querySelectorAll(`[name=${name}]`)[index];
  const digit = event.code.match(/^Digit([1-8])$/);
  if (digit) return nth(event.shiftKey ? "accepts" : "choice", digit[1] - 1);
  if (IMPORTANCE_KEYS.includes(event.code)) {
    return nth("importance", IMPORTANCE_KEYS.indexOf(event.code));
  }
  return asking.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
}

document.addEventListener("keydown", (event) => {
  // Shortcuts work only while the focus is in the question, so they never get in the way.
  const asking = event.target.closest(".asking");
  if (!asking || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("textarea")) return;
  if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
  const control = controlFor(event, asking);
  if (!control) return;
  event.preventDefault();
  control.focus({ preventScroll: true });
  control.click();
});
