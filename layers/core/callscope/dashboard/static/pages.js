// Every page works without this. It applies filters as they are chosen, and says when the figures have changed.
const POLL_MILLISECONDS = 3000;

for (const select of document.querySelectorAll(".filters select")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}

const notice = document.getElementById("notice");
const newer = document.getElementById("newer");
newer.addEventListener("click", () => location.reload());

async function poll() {
  let status;
  try {
    status = await (await fetch("/status")).json();
  } catch {
    status = { generation: document.body.dataset.generation, notice: "The dashboard has stopped. Run callscope serve again." };
  }
  notice.textContent = status.notice;
  notice.hidden = !status.notice;
  newer.hidden = status.generation === document.body.dataset.generation || location.pathname === "/call";
  // An empty page has nothing that a reader could lose, unless they are typing.
  if (!newer.hidden && document.querySelector(".empty") && document.activeElement === document.body) location.reload();
}

async function renewLiveCalls() {
  const page = new DOMParser().parseFromString(await (await fetch("/live")).text(), "text/html");
  // An error page has no list, and says why in its place.
  document.getElementById("live").replaceChildren(...(page.getElementById("live") ?? page.querySelector(".empty")).children);
}

const renew = location.pathname === "/live" ? () => renewLiveCalls().catch(poll) : poll;
setInterval(() => document.hidden || renew(), POLL_MILLISECONDS);
