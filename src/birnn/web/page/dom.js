// The user's text reaches the page only as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A double click's second click may land on something that the first has moved there.
export const once = (action) => (event) => event.detail > 1 || action(event);

// A letter acts by its name, or by its place on a keyboard that has no Latin letters.
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
    const name = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace(/^Key/, "");
    const action = actions[name.length === 1 ? name.toUpperCase() : name];
    if (!action || (name.length === 1 && event.target.matches("input"))) return;
    event.preventDefault();
    if (name.length > 1 || !event.repeat) action(event.target); // a held key decides only once
  });
}
