// Asks before leaving the page with changes that are not saved.

const profileForm = document.querySelector(".profile-form");
let unsaved = Boolean(profileForm.querySelector(".errorlist"));

profileForm.addEventListener("input", () => (unsaved = true));
profileForm.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});
