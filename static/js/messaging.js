// A live conversation. Sending only stores a message: every bubble arrives through the poll,
// so they are always in the server's order.

const POLL_MS = 1500;
const TIMEOUT_MS = 15000;

const bubbles = document.querySelector("[data-poll-url]");
const composer = document.getElementById("composer");
const box = composer?.elements.text;

// The inbox polls through htmx.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden && event.detail.elt.hasAttribute("data-poll")) event.preventDefault();
});

const menu = document.querySelector(".menu");
if (menu) {
  document.addEventListener("click", (event) => (menu.open &&= menu.contains(event.target)));
  document.addEventListener("keydown", (event) => (menu.open &&= event.key !== "Escape"));
}

function ask(url, options) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  return fetch(url, { headers: { "HX-Request": "true" }, signal, ...options });
}

function dropRepeatedDays() {
  let previous;
  for (const day of bubbles.querySelectorAll(".day")) {
    if (day.textContent === previous) day.remove();
    previous = day.textContent;
  }
}

function follow() {
  const scroller = bubbles.parentElement;
  const newer = document.getElementById("newer");
  const isAtEnd = () => scroller.scrollTop > -80; // The scroller is reversed: 0 is the end.
  const toEnd = () => scroller.scrollTo(0, 0);
  let after = Number(bubbles.lastElementChild?.dataset.position ?? 0);

  function show(news) {
    const [wasAtEnd, top, height] = [isAtEnd(), scroller.scrollTop, scroller.scrollHeight];
    for (const item of news.querySelectorAll("ol > li")) {
      if (item.id) document.getElementById(item.id)?.remove(); // Held until now.
      after = Number(item.dataset.position ?? after);
      bubbles.append(item);
    }
    dropRepeatedDays();
    const grown = scroller.scrollHeight - height;
    scroller.scrollTo(0, wasAtEnd ? 0 : top - grown);
    if (!wasAtEnd && grown > 0) newer.hidden = false;

    const [before, now] = [document, news].map((page) => page.getElementById("state"));
    // A draft is never taken away, even when it can no longer be sent.
    if (now.dataset.state !== before.dataset.state && !box?.value) location.reload();
    else before.replaceWith(now);
  }

  async function fetchNews() {
    const { state } = document.getElementById("state").dataset;
    const response = await ask(`${bubbles.dataset.pollUrl}?after=${after}&state=${state}`);
    if (response.status !== 200 || response.headers.has("HX-Redirect")) return;
    show(new DOMParser().parseFromString(await response.text(), "text/html"));
  }

  // One poll at a time, and a failed one is simply tried again.
  let queue = Promise.resolve();
  let timer;
  function poll() {
    queue = queue.then(async () => {
      clearTimeout(timer);
      if (document.hidden) return;
      await fetchNews().catch(() => {});
      timer = setTimeout(poll, POLL_MS);
    });
  }

  timer = setTimeout(poll, POLL_MS);
  document.addEventListener("visibilitychange", poll);
  bubbles.addEventListener("htmx:afterSettle", dropRepeatedDays);
  scroller.addEventListener("scroll", () => (newer.hidden ||= isAtEnd()));
  newer.addEventListener("click", toEnd);
  composer?.addEventListener("sent", () => {
    toEnd();
    poll();
  });
}

function compose() {
  const unsent = document.getElementById("unsent");
  const { failed, offline } = document.getElementById("toast").dataset;

  function dropQuote() {
    document.getElementById("quoting")?.remove();
    composer.action = composer.action.split("?")[0];
    history.replaceState(null, "", location.pathname);
  }

  // Gives the reason that it was not sent, if any. The key lasts until it is, so a retry is safe.
  async function send() {
    const text = box.value;
    const response = await ask(composer.action, { method: "POST", body: new FormData(composer) });
    if (response.status !== 204) {
      const explained = response.headers.get("Content-Type")?.startsWith("text/plain");
      return explained ? response.text() : failed;
    }
    if (box.value.startsWith(text)) box.value = box.value.slice(text.length).trimStart();
    composer.elements.key.value = crypto.randomUUID();
    dropQuote();
    composer.dispatchEvent(new Event("sent"));
    return "";
  }

  composer.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (composer.ariaBusy) return;
    composer.ariaBusy = "true";
    box.focus(); // Keeps a phone's keyboard up.
    unsent.textContent = await send().catch(() => offline);
    composer.ariaBusy = null;
  });

  // On a phone, Enter is the only way to start a new line.
  box.addEventListener("keydown", (event) => {
    const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (!sends || !matchMedia("(pointer: fine)").matches) return;
    event.preventDefault();
    if (box.value.trim()) composer.requestSubmit();
  });

  document.querySelector("#quoting a")?.addEventListener("click", (event) => {
    event.preventDefault();
    dropQuote();
    box.focus();
  });
}

if (bubbles) follow();
if (composer) compose();
