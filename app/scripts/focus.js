// When the focused control goes, the focus moves to what surrounded it, so that Tab goes on from there.
{
  let focused = [];
  addEventListener("focusin", (event) => {
    focused = event.composedPath().filter((node) => node instanceof HTMLElement);
  });

  const rescue = () => {
    const [control] = focused;
    if (!control || (control.isConnected && !control.disabled)) return;
    const surrounding = focused.slice(1).find((element) => element.isConnected && element.offsetParent);
    focused = [];
    if (surrounding && [document.body, control].includes(document.activeElement)) {
      if (!surrounding.hasAttribute("tabindex")) {
        surrounding.tabIndex = -1;
        surrounding.dataset.heldFocus = "";
      }
      surrounding.focus({ preventScroll: true });
    }
  };
  new MutationObserver(rescue).observe(document, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}
