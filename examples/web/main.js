// Puts the player in a match: it reads a view from each line of stdin, and prints its action.
//
//   npm install --prefix examples/web
//   euchre evaluate "exec:node examples/web/main.js checkpoints/portable.onnx" heuristic --games 200

import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";

import { env } from "onnxruntime-web";

import { loadPlayer } from "./player.js";

env.wasm.numThreads = 1; // A match starts a process for each seat.
const choose = await loadPlayer(await readFile(process.argv[2]));
for await (const line of createInterface({ input: process.stdin })) {
  console.log(await choose(JSON.parse(line)));
}
