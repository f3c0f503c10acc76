// Uploads photos as soon as they are chosen, one request each, and shows how far it has got.

const form = document.getElementById("upload");
const chooser = document.getElementById("photo");
const errors = document.getElementById("photo-errors");
const progress = form.querySelector("progress");
const notices = document.getElementById("toast").dataset;

// Resolves to the reason for a refusal, or to nothing. fetch() cannot report upload progress.
function upload(file) {
  if (file.size > Number(form.dataset.mostBytes)) return form.dataset.tooBig;
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.set("photo", file, "photo"); // The file's own name never leaves the device.
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("HX-Request", "true");
    request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total);
    request.onerror = () => resolve(notices.offline);
    request.onload = () => {
      const elsewhere = request.getResponseHeader("HX-Redirect");
      const explained = request.getResponseHeader("Content-Type")?.startsWith("text/plain");
      if (elsewhere) location.assign(elsewhere);
      else if (request.status === 204) resolve();
      else resolve(explained ? request.responseText : notices.failed);
    };
    request.send(body);
  });
}

async function add(file) {
  progress.value = 0;
  progress.hidden = false;
  const refusal = await upload(file);
  progress.hidden = true;
  if (refusal) {
    errors.appendChild(document.createElement("p")).textContent = `${file.name}: ${refusal}`;
  } else {
    // With the form as its source, the request would carry the form's token in its address.
    const list = { source: progress, target: "#photos", swap: "outerHTML" };
    // htmx tells the member if this fails, and the remaining files should still be sent.
    await htmx.ajax("GET", document.getElementById("photos").action, list).catch(() => {});
  }
}

let uploads = Promise.resolve();
chooser.multiple = true;
chooser.required = false;
chooser.addEventListener("change", () => {
  errors.replaceChildren();
  chooser.removeAttribute("aria-invalid");
  for (const file of chooser.files) uploads = uploads.then(() => add(file));
  chooser.value = "";
});

document.addEventListener("click", (event) => {
  const question = event.target.closest("#photos [data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
