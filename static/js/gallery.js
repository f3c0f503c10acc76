// A thumbnail is a link to its photo. Following it this way adds no step to the Back button.

document.addEventListener("click", (event) => {
  const link = event.target.closest(".thumbnails a");
  if (!link) return;
  event.preventDefault();
  document.querySelector(link.hash).scrollIntoView({ block: "nearest", inline: "start" });
});
