// Numbers and readings, for people.

export const number = (count) => count.toLocaleString("en");

export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function percent(score) {
  if (score < 0.001) return "<0.1%";
  return score > 0.99 ? ">99%" : `${(100 * score).toFixed(score < 0.1 ? 1 : 0)}%`;
}

export const visible = (reading) => reading.replace(/^(?=\p{M})/u, "◌").replace(/^ | $/g, "␣");

export const sentence = (text) =>
  text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
