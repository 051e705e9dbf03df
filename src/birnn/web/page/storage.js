// The browser's own database. Each change is written at once, so there is nothing to save.

import { announce } from "./state.js";

const STORES = ["works", "files", "answers"];
const otherTabs = new BroadcastChannel("birnn");
otherTabs.onmessage = (event) => announce("changed elsewhere", event.data);

let database = null;
let writing = 0;
let hasFailed = false;

export const isUnsaved = () => hasFailed || writing > 0;

export async function openStorage() {
  try {
    const opening = indexedDB.open("birnn", 1);
    opening.onupgradeneeded = () => STORES.map((name) => opening.result.createObjectStore(name));
    database = await resultOf(opening);
  } catch {
    announce("unsaved");
  }
}

export async function listWorks() {
  const works = (await read("works", (store) => store.getAll())) ?? [];
  return works.sort((one, other) => other.changed - one.changed);
}

export async function loadWork(id) {
  const [work, file, answers] = await Promise.all([
    read("works", (store) => store.get(id)),
    read("files", (store) => store.get(id)),
    read("answers", (store) => store.getAll(answersOf(id))),
  ]);
  return work && { work: { ...work, file: file ?? null }, answers: new Map(answers) };
}

// Its file can be large and seldom changes, so that is written apart.
export async function saveWork({ file, ...work }) {
  await write("works", (store) => store.put({ ...work, changed: Date.now() }, work.id));
  otherTabs.postMessage(work.id);
}

export const saveFile = ({ id, file }) => write("files", (store) => store.put(file, id));

export function saveAnswers(id, entries) {
  return write("answers", (store) => entries.map((entry) => store.put(entry, [id, entry[0]])));
}

export const deleteAnswers = (id) => write("answers", (store) => store.delete(answersOf(id)));

export async function deleteWork(id) {
  const deleted = ["works", "files"].map((name) => write(name, (store) => store.delete(id)));
  await Promise.all([...deleted, deleteAnswers(id)]);
  otherTabs.postMessage(id);
}

const answersOf = (id) => IDBKeyRange.bound([id], [id, []]);

function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

function read(name, ask) {
  return database && resultOf(ask(database.transaction(name).objectStore(name)));
}

async function write(name, change) {
  writing += 1;
  try {
    await new Promise((resolve, reject) => {
      const transaction = database.transaction(name, "readwrite");
      Object.assign(transaction, { oncomplete: resolve, onabort: reject });
      change(transaction.objectStore(name));
      transaction.commit();
    });
  } catch {
    hasFailed = true;
    announce("unsaved");
  } finally {
    writing -= 1;
  }
}
