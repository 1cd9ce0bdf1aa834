// An exported network as a player. This runs in a browser or in Node.js, and needs no Python.

import { InferenceSession, Tensor } from "onnxruntime-web";

import { actionIndex, encode } from "./observation.js";

// `model` is the URL or the bytes of a file from `euchre export`. The result is an async function
// from the view of the seat to act to the name of its action.
export async function loadPlayer(model) {
  const session = await InferenceSession.create(model);
  const batchOfOne = (values) => new Tensor("float32", values, [1, values.length]);

  return async (view) => {
    const { observation, mask } = encode(view);
    const inputs = { observation: batchOfOne(observation), action_mask: batchOfOne(mask) };
    const { logits } = await session.run(inputs);
    const logitOf = (action) => logits.data[actionIndex(view, action)];
    return view.legal.reduce((best, action) => (logitOf(action) > logitOf(best) ? action : best));
  };
}
