// Matching what people type: words, and the names of baselines and benchmarks.
"use strict";

const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replaceAll("×", "x");

/** Whole words, singular or plural. Quotes keep a phrase together, and * stands for any ending. Other marks are gaps. */
function wordsTest(query) {
  const patterns = [...folded(query).matchAll(/["“][^"“”]+["”]|\S+/g)].flatMap(([term]) => {
    const words = term.match(/[\p{L}\p{N}]+/gu);
    if (!words) return [];
    const stem = words.join("[^\\p{L}\\p{N}]+");
    const whole = `${words.at(-1).length > 3 ? stem.replace(/s$/, "") : stem}s?(?![\\p{L}\\p{N}])`;
    const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?!(?<=\\d\\.)\\d)${term.endsWith("*") ? stem : whole}`, "u");
    return [[words[0].slice(0, -1), pattern]];
  });
  return (text) => patterns.every(([start, pattern]) => text.includes(start) && pattern.test(text));
}

/** As aliases.py folds a name: "AIME 2024" and "aime'24" are the same. */
function foldedName(name) {
  const parts = folded(name).replace(/['’]s\b/g, "s").match(/[\p{L}\p{N}+@#]|(?<=\d)\.(?=\d)/gu) ?? [];
  return parts.join("").replace(/(?<=[a-z])20(?=\d\d$)/, "");
}

/** For baseline or benchmark: how often the rows have each key, the most frequent first. */
function keyCounts(rows, phrase) {
  const counts = new Map();
  for (const row of rows) for (const key of row[`${phrase}_keys`]) counts.set(key, (counts.get(key) ?? 0) + 1);
  return new Map([...counts].sort((one, other) => other[1] - one[1]));
}

/** The keys that a typed name is: by itself, through the aliases, or as a paper spells it. */
function keysNamed(rows, phrase, typed) {
  const [wanted, keys, aliases] = [foldedName(typed), [...keyCounts(rows, phrase).keys()], data.aliases[phrase]];
  if (keys.includes(typed)) return [typed];
  const alike = keys.filter((key) => foldedName(key) === wanted || key === aliases[wanted]);
  if (alike.length) return alike;
  const spelled = rows.filter((row) => row[`${phrase}_keys`].length === 1 && foldedName(row[phrase] ?? "") === wanted);
  return [...keyCounts(spelled, phrase).keys()];
}

const namesIn = (typed) => typed.split(/[,;]/).map((name) => name.trim()).filter(foldedName);

/** A key matches only itself, so that "lora" leaves out "qlora". Anything else is a part of a key or phrase. */
function namedTest(rows, phrase, typed) {
  const tests = namesIn(typed).map((name) => {
    const [keys, part] = [keysNamed(rows, phrase, name), foldedName(name)];
    if (keys.length) return (row) => row[`${phrase}_keys`].some((key) => keys.includes(key));
    return (row) => [row[phrase] ?? "", ...row[`${phrase}_keys`]].some((text) => text && foldedName(text).includes(part));
  });
  return (row) => !tests.length || tests.some((test) => test(row));
}

/** Other keys that have a typed name in them, or that are that name with another number: with their counts. */
function relatedKeys(rows, phrase, typed) {
  const taken = namesIn(typed).flatMap((name) => keysNamed(rows, phrase, name));
  const stems = [...namesIn(typed), ...taken].map((name) => foldedName(name).replace(/(?<=[a-z]{4})\d+$/, ""));
  const isRelated = (key) => !taken.includes(key) && stems.some((stem) => foldedName(key).includes(stem));
  return [...keyCounts(rows, phrase)].filter(([key]) => isRelated(key));
}
