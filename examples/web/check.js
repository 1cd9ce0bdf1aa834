// Tests observation.js against the published vectors: `node examples/web/check.js`.

import { deepEqual } from "node:assert/strict";
import { readFileSync } from "node:fs";

import { encode } from "./observation.js";

const file = new URL("../../docs/observation-vectors.json", import.meta.url);
const { vectors } = JSON.parse(readFileSync(file));
const indicesOfOnes = (values) => [...values.keys()].filter((index) => values[index] === 1);

for (const { view, relative } of vectors) {
  const { observation, mask } = encode(view);
  deepEqual(indicesOfOnes(observation), relative.observation);
  deepEqual(indicesOfOnes(mask), relative.action_mask);
}
console.log(`${vectors.length} vectors pass.`);
