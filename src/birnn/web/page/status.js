// The line that says what happened.

import { $ } from "./dom.js";

export function report(message, isWrong = false) {
  $("status").textContent = message;
  $("status").classList.toggle("wrong", isWrong);
}

// An action whose failure is shown. Being stopped is no failure.
export function reported(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      if (error.name === "AbortError") return;
      if (error.namesSetting) $("settings").open = true;
      report(error.message, true);
    }
  };
}
