// Keeps the screen awake while the page has an element with `data-keep-awake`. Browsers allow it only over HTTPS.
{
  let lock = null;
  const update = () => {
    const isWanted = !document.hidden && document.querySelector("[data-keep-awake]");
    if (isWanted && !lock) {
      // It is refused when the battery is low.
      lock = navigator.wakeLock?.request("screen").catch(() => null);
    } else if (!isWanted && lock) {
      lock.then((held) => held?.release());
      lock = null;
    }
  };
  document.addEventListener("visibilitychange", update);
  new MutationObserver(update).observe(document, {
    subtree: true,
    childList: true,
    attributeFilter: ["data-keep-awake"],
  });
}
