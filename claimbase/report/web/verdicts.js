// The verdicts of a review. The browser keeps them by claim, so that they outlast a reload and a new release too.
"use strict";

const VERDICTS = { confirm: "confirmed", mend: "mended", drop: "dropped" };
const VERDICT_PREFIX = "claimbase-verdict:";
const verdicts = new Map();
let isKept = true;

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    isKept = false;
  }
}

function loadVerdicts() {
  withStorage((storage) => {
    const kept = Object.entries(storage).filter(([key]) => key.startsWith(VERDICT_PREFIX));
    verdicts.clear();
    for (const [key, text] of kept) verdicts.set(key.slice(VERDICT_PREFIX.length), JSON.parse(text));
  });
}

const seenOf = (claim) => Object.fromEntries(data.reading.map(({ name }) => [name, claim[name]]).filter(([, v]) => v !== null));

/** Null once the release shows it, or if the claim no longer reads as it did. */
function pendingVerdict(claim) {
  const given = verdicts.get(claim.claim_id);
  if (!given || (claim.checked && given.verdict === "confirm")) return null;
  return JSON.stringify(given.seen) === JSON.stringify(seenOf(claim)) ? given : null;
}

/** Such a row must not be quoted as the page has it. */
const isRefuted = (row) => [row.claim, row.reference].some((one) => one && (pendingVerdict(one)?.verdict ?? "confirm") !== "confirm");

/** Without `verdict`, takes it back. */
function setVerdict(claim, verdict, more = {}) {
  const key = VERDICT_PREFIX + claim.claim_id;
  const given = { claim_id: claim.claim_id, verdict, seen: seenOf(claim), ...more };
  if (verdict) verdicts.set(claim.claim_id, given);
  else verdicts.delete(claim.claim_id);
  withStorage((storage) => (verdict ? storage.setItem(key, JSON.stringify(given)) : storage.removeItem(key)));
}

const pendingVerdicts = () => (verdicts.size ? claims.map(pendingVerdict).filter(Boolean) : []);
const REVIEW_FILE = `review-${data.release}.json`;

function saveReview() {
  const review = { claimbase_review: 1, release: data.release, verdicts: pendingVerdicts() };
  download(REVIEW_FILE, `${JSON.stringify(review, null, 1)}\n`);
}

loadVerdicts();
addEventListener("storage", loadVerdicts);
