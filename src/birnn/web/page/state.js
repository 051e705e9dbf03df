// What the modules share. Those that change it announce so, and main.js has the page repainted.

export const state = {
  model: null, // the server's: see identity.py
  work: null, // what the user typed, opened and chose: see work.js
  answers: new Map(), // the model's, by the keys of jobs.js
  sheet: null, // the work as the server last read it: see sheet.js
  current: null, // the spot whose readings are listed
};

const events = new EventTarget();

export const announce = (type, detail) => events.dispatchEvent(new CustomEvent(type, { detail }));

export const on = (type, listener) =>
  events.addEventListener(type, (event) => listener(event.detail));
