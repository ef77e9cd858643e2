// After the server has been upgraded, this page's modules are gone from it, and its messages may have changed.
{
  // Time for a move that was waiting for the connection to be sent.
  const GRACE_MS = 1500;
  const ownAddress = document.currentScript.src;
  let isOutdated = false;

  const check = async () => {
    const answer = await fetch(ownAddress, { method: "HEAD", cache: "no-store" }).catch(() => null);
    isOutdated ||= answer?.status === 404;
    // All of a game is on the server, so its page can start afresh. Any other may hold something that was typed.
    if (isOutdated && document.querySelector(".game[data-link]")) setTimeout(() => location.reload(), GRACE_MS);
  };

  new MutationObserver((changes) => {
    if (changes.some(({ oldValue, target }) => oldValue === "reconnecting" && target.dataset.link === "live")) check();
  }).observe(document, { subtree: true, attributeFilter: ["data-link"], attributeOldValue: true });
  document.addEventListener("visibilitychange", () => document.hidden || check());

  // The router leaves such a link to the browser, which fetches the new version.
  const leaveRouter = ({ target }) => isOutdated && target.closest?.("a")?.setAttribute("rel", "external");
  addEventListener("click", leaveRouter, { capture: true });
}
