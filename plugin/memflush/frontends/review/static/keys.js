/** @file Single-key shortcuts. */

/**
 * @param {Record<string, () => void>} moves By key. They repeat while the key is held.
 * @param {Record<string, () => void>} commands By key. They run once a press.
 */
export function listenForKeys(moves, commands) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (event.key !== "Escape" && event.target.matches("input, textarea, select")) return;
    // In a pane that scrolls, the arrows are for scrolling.
    if (event.key.startsWith("Arrow") && event.target.closest("#detail")) return;
    const key = keyOf(event);
    const run = moves[key] ?? (event.repeat ? null : commands[key]);
    if (!run || event.defaultPrevented) return;
    event.preventDefault();
    run();
  });
}

/**
 * On a layout with no Latin letters, such as the Russian, a key is known by its place.
 * @param {KeyboardEvent} event
 */
function keyOf({ key, code }) {
  return (/^[ -~]+$/.test(key) ? key : code.replace("Key", "")).toLowerCase();
}
