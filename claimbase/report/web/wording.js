// Claims and papers in words.
"use strict";

const numerals = new Intl.NumberFormat("en", { maximumSignificantDigits: 10 });
const counted = (count, noun) => `${numerals.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const spaced = (name) => name.replaceAll("_", " ");
const BOUNDS = { up_to: "up to ", at_most: "at most ", at_least: "at least ", approx: "about " };
const SIGNS = { percent: "%", points: " points", multiplier: "×" };

/** With the digits that the paper wrote. What was worked out, as 31.6227766 is from 1.5 orders of magnitude, gets three. */
function figure(value, written = "") {
  const digits = written.replaceAll("·", ".").match(/\d*\.\d+/g)?.find((some) => Number(some) === Math.abs(value));
  const isShort = Number.isInteger(value) || Number(value.toPrecision(6)) === Number(value.toPrecision(12));
  const places = digits && Math.min(digits.split(".")[1].length, 20);
  const text = digits
    ? value.toLocaleString("en", { minimumFractionDigits: places, maximumFractionDigits: places })
    : numerals.format(isShort ? value : Number(value.toPrecision(3)));
  return text.replace("-", "−");
}

function withUnit(amount, { kind, unit }) {
  if (kind !== "measure") return amount + (SIGNS[kind] ?? "");
  const [, currency, rest] = unit.match(/^((?:[A-Z]{0,2}\$|[€£¥₹])?)(.*)$/s);
  return currency ? `${currency}${amount}${rest}` : `${amount} ${unit}`;
}

/** "Up to" also governs the later numbers of a list. */
const boundOf = (claim) => BOUNDS[claim.best_case && claim.bound === "exact" ? "up_to" : claim.bound] ?? "";

function valueOf(claim) {
  const ends = [claim.value, claim.value_high].filter((end) => end !== null).map((end) => figure(end, claim.raw_text));
  const uncertainty = claim.uncertainty === null ? "" : `±${figure(claim.uncertainty, claim.raw_text)}`;
  return boundOf(claim) + withUnit(ends.join(claim.value < 0 ? " to " : "–") + uncertainty, claim);
}

/** Of a row of `revisions`, in the other version. */
function formerValueOf(row) {
  const { kind, unit, other_value, other_value_high, other_uncertainty, other_bound } = row;
  const numbers = { value: other_value, value_high: other_value_high, uncertainty: other_uncertainty };
  return valueOf({ kind, unit, bound: other_bound, raw_text: row.other_sentence, ...numbers });
}

/** Of a row of `improvements`. A metric such as "smaller" gives the direction itself. */
function gainOf(row) {
  if (row.source === "pair") return `${valueOf(row)} vs. ${valueOf(row.reference)}`;
  if (row.source === "relative_level") return `down to ${valueOf(row)}`;
  if (/^(fast|small|cheap|quick|light|short|slow)er\b|^(more|less|fewer) |speed-?ups?$/i.test(row.metric ?? "")) return valueOf(row);
  if (row.kind === "multiplier") return valueOf(row) + (row.direction === "down" && row.value > 1 ? " lower" : "");
  return valueOf(row) + ({ up: " higher", down: " lower" }[row.direction] ?? "");
}

/** For a claim that names no metric. What falls in a gain of speed is time. */
const unnamedMetric = (claim) => (claim.family === "speed" && claim.direction === "down" ? "time" : claim.family);

/** It is the metric that moves: less latency is more speed. */
function readingOf(claim) {
  const what = claim.metric_key?.replaceAll("-", " ") ?? unnamedMetric(claim);
  const movement = `${what}, ${{ up: "higher", down: "lower" }[claim.direction] ?? claim.role}`;
  const verdict = claim.is_gain ? `${claim.family} gain` : claim.favourable === false && "for the worse";
  const factor = claim.kind === "percent" && claim.factor && ` of ${figure(Number(claim.factor.toPrecision(3)))}×`;
  const whose = claim.stance === "result" ? claim.owner === "other" && "not its own method" : claim.stance;
  return joined([movement, verdict && verdict + (factor || ""), whose]).join("");
}

function intervalOf({ ci_low, ci_high, ci_level, sentence }) {
  return ci_low === null ? "" : `${figure(ci_level)}% CI ${figure(ci_low, sentence)} to ${figure(ci_high, sentence)}`;
}

const pValueOf = (claim) => (claim.p_value === null ? "" : `p ${claim.p_bound} ${figure(claim.p_value, claim.sentence)}`);
const titleOf = (paper) => paper.plain_title ?? paper.title ?? paper.source_id;

function venueOf({ venue, year, status }) {
  return joined([venue?.includes(year) ? venue : joined([venue, year], " ").join(""), status]).join("");
}

function contradictionOf(row) {
  const [stated, expected] = [figure(row.stated), figure(row.expected)];
  return {
    count_and_percent: `${row.count} of ${row.total} is ${expected}%, not ${stated}%.`,
    estimate_outside_interval: `${stated} lies outside its interval, which ends at ${expected}.`,
    interval_and_p: `The interval implies a p of about ${expected}, not ${stated}.`,
    stated_difference: `The two levels give ${expected}, not ${stated}.`,
  }[row.test];
}
