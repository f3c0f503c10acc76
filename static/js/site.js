// Behaviour shared by every page. Each page also works without it.

const toast = document.getElementById("toast");
const sheet = document.getElementById("sheet");
let toastTimer;

function say(text) {
  toast.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 8000);
}

// htmx swaps nothing on a failure, so what was typed stays where it is. A poll just tries again.
const isPoll = (event) => event.detail.elt.hasAttribute("data-poll");

document.addEventListener("htmx:responseError", (event) => {
  const { xhr } = event.detail;
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  if (isPoll(event)) return;
  say(explained ? xhr.responseText : xhr.status === 404 ? toast.dataset.gone : toast.dataset.failed);
});

document.addEventListener("htmx:sendError", (event) => {
  if (!isPoll(event)) say(toast.dataset.offline);
});

document.addEventListener("htmx:afterSwap", (event) => {
  if (event.target === sheet && !sheet.open) sheet.showModal();
});

sheet.addEventListener("click", (event) => {
  const { left, top } = sheet.getBoundingClientRect();
  const outside = event.target === sheet && (event.clientX < left || event.clientY < top);
  if (outside || event.target.closest("[data-close]")) sheet.close();
});

// A form marked data-closes shuts the sheet once its button has been answered without errors.
sheet.addEventListener("htmx:afterRequest", ({ detail }) => {
  const submitted = detail.requestConfig.triggeringEvent?.type === "submit";
  if (submitted && detail.successful && detail.elt.matches("[data-closes]")) sheet.close();
});

// After a full page load with errors, start at the first one.
document.querySelector("[aria-invalid=true]")?.focus();
