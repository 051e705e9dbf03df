// A job asks about a few spots of one line. Its key holds all that its answer depends on, so an
// answer that comes late, or for a text that has changed, is never shown in the wrong place.

import { changesOf, correctingRequest } from "./changes.js";
import { choiceOf } from "./spots.js";

const SPOTS_A_JOB = 16;
const MARGIN = 4; // as in excerpts.py
const CHARACTERS_A_SPOT = 100; // correcting as many takes about as long as filling a gap

export function jobsOf(line, ...spotsByKind) {
  if (line.sheet.kind === "change") {
    line.spots = changesOf(line, []);
    const size = line.characters.length;
    return size ? [{ kind: "change", line, size, cost: size / CHARACTERS_A_SPOT }] : [];
  }
  const jobs = [];
  for (const spots of spotsByKind) {
    for (let first = 0; first < spots.length; first += SPOTS_A_JOB) {
      const size = Math.min(SPOTS_A_JOB, spots.length - first);
      const job = { kind: spots[0].kind, line, spots, first, last: first + size, size, cost: size };
      for (const spot of spots.slice(first, job.last)) spot.job = job;
      jobs.push(job);
    }
  }
  return jobs;
}

export function keyOf(job) {
  const { model, settings, opened } = job.line.sheet;
  const asker = [model.fingerprint, settings.min_score, opened.notation, job.kind];
  return JSON.stringify([...asker, opened.digests[job.line.index], questionOf(job)]);
}

// Give a job's spots their answer, if there is one. Until then they keep what they have.
export function recall(job) {
  const key = keyOf(job);
  const answer = job.line.sheet.answers.get(key);
  if (answer && job.answered !== key) {
    job.answered = key;
    if (job.kind === "change") job.line.spots = changesOf(job.line, answer);
    else answer.forEach((own, at) => (job.spots[job.first + at].answer = own));
  }
  return job.answered === key;
}

export const isWaiting = (job) => job.answered !== keyOf(job);

// The route and the body that ask for jobs of one kind.
export function requestFor(jobs) {
  const [{ kind, line }] = jobs;
  if (kind === "change") return ["correct", correctingRequest(jobs.map((job) => job.line))];
  const { notation } = line.sheet.opened;
  const asked = jobs.map((job) => ({ passage: job.line.passage, ...questionOf(job) }));
  if (kind === "restoration") return ["review", { notation, jobs: asked }];
  return ["fill", { notation, jobs: asked, min_score: line.sheet.settings.min_score }];
}

function questionOf({ kind, spots, first, last }) {
  if (kind !== "gap") return { first, last };
  const [accepted, own] = [{}, {}];
  for (let at = Math.max(first - MARGIN, 0); at < Math.min(last + MARGIN, spots.length); at += 1) {
    const choice = choiceOf(spots[at]);
    if (choice?.verdict === "accepted") accepted[at] = choice.reading;
    if (choice?.own && first <= at && at < last) own[at] = choice.own;
  }
  return { first, last, accepted, own };
}
