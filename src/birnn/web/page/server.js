// Requests, and their failures in words for people.

import { announce, state } from "./state.js";
import { sentence } from "./wording.js";

const SLOW_MS = 10_000;
const KEPT = "Your work is kept.";

let stopping = new AbortController();

export function abortRequests() {
  stopping.abort();
  stopping = new AbortController();
}

export const askJson = (route, body) => ask(route, body, "json");

export const askFile = (route, body) => ask(route, body, "blob");

async function ask(route, body, type) {
  const { signal } = stopping;
  const headers = { "Content-Type": "application/json" };
  const request = body ? { method: "POST", headers, body: JSON.stringify(body) } : {};
  let isSlow = false;
  const timer = setTimeout(() => announce("slow", (isSlow = true)), SLOW_MS);
  try {
    const response = await fetch(`/page/${route}`, { ...request, signal }).catch(unreachable);
    if (!response.ok) throw await refusal(response);
    const answer = await response[type]().catch(unreachable);
    signal.throwIfAborted();
    return answer;
  } finally {
    clearTimeout(timer);
    if (isSlow) announce("slow", false);
  }
}

function unreachable(error) {
  if (error.name === "AbortError") throw error;
  const command = state.model?.command;
  const advice = command ? ` Start it again with: ${command} --port ${location.port || 80}` : "";
  throw new Error(`The server has stopped. ${KEPT}${advice}`);
}

async function refusal(response) {
  if (response.status === 413)
    return new Error("That is too much for the page. Take a part of it.");
  const answer = response.status === 422 && (await response.json().catch(() => null));
  if (!answer) {
    const cause = `The server failed (error ${response.status}); its terminal may say why.`;
    return new Error(`${cause} ${KEPT}`);
  }
  return Object.assign(new Error(sentence(answer.detail)), { namesSetting: answer.names_setting });
}
