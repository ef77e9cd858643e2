// A button acts once for a double tap, and the second tap never reaches whatever has taken its place.
{
  const DOUBLE_TAP_MS = 400;
  const FINGER_PIXELS = 30;
  // These are pressed in quick succession on purpose.
  const REPEATABLE = ".stepper, .board, [data-repeatable]";
  let lastPress = null;
  let pointerType = "";

  const isSecondTap = (event) => {
    if (!lastPress || event.detail === 0) return false;
    // A browser counts a mouse's clicks, but not reliably a finger's.
    if (pointerType === "mouse") return event.detail > 1;
    const distance = Math.hypot(event.clientX - lastPress.clientX, event.clientY - lastPress.clientY);
    return event.timeStamp - lastPress.timeStamp < DOUBLE_TAP_MS && distance < FINGER_PIXELS;
  };

  const onPointerDown = (event) => {
    pointerType = event.pointerType;
  };
  const onClick = (event) => {
    const control = event.target.closest("button, a");
    if (control && (control.getAttribute("aria-disabled") === "true" || isSecondTap(event))) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else {
      lastPress = control?.matches("button") && !control.closest(REPEATABLE) ? event : null;
    }
  };
  addEventListener("pointerdown", onPointerDown, true);
  addEventListener("click", onClick, true);
}
