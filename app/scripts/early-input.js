// Keeps what is typed, pressed or sent before the wasm has loaded, and hands it over afterwards.
{
  const typed = new Map();
  const waiting = new Map();
  const listening = new AbortController();
  const listen = (type, handler) => addEventListener(type, handler, { capture: true, signal: listening.signal });
  const postpone = (event, control, deed) => {
    event.preventDefault();
    control?.setAttribute("aria-disabled", "true");
    waiting.set(event.target, { control, deed });
  };

  listen("input", ({ target }) => {
    // The last one chosen in a group of radio buttons has to be set last.
    typed.delete(target);
    typed.set(target, { value: target.value, checked: target.checked });
  });
  listen("click", (event) => {
    const button = event.target.closest("button[type=button]");
    if (button) postpone(event, button, () => button.click());
  });
  listen("submit", (event) => {
    // A form with an action works without any script.
    const form = event.target;
    if (!form.hasAttribute("action")) postpone(event, event.submitter, () => form.requestSubmit());
  });

  // The page's effects run first, since they write into its fields.
  const effectsHaveRun = () => new Promise((resolve) => setTimeout(resolve));
  addEventListener("hydrated", async () => {
    await effectsHaveRun();
    listening.abort();
    for (const [field, { value, checked }] of typed) {
      if (field.type === "checkbox" || field.type === "radio") field.checked = checked;
      else if (field.type !== "file") field.value = value;
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    }
    document.documentElement.dataset.hydrated = "";
    for (const { control, deed } of waiting.values()) {
      await effectsHaveRun();
      control?.removeAttribute("aria-disabled");
      deed();
    }
  });
}
