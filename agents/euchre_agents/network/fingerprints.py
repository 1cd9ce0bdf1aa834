"""Fingerprints of networks: content hashes that tell whether a stored result can be reused.

Results give each agent's fingerprint as its `hash`, or null if it has none.

- A built-in agent, an ONNX model or a file of tuned parameters has one that is computed from its
  content and any temperature. A built-in network's covers its weights, `candidates` and
  `separate_scores`.
- Your Python code or `PolicyAgent` has the string that it declares as `fingerprint`, and otherwise
  none, because we cannot know which files it reads. Make the string cover all that decides its
  play, for example with a hash of its weights.
- Your own network has none, because its code may have changed, unless the torch module declares a
  string `fingerprint`. The agent's is then a hash of that string, the code's name, the architecture
  settings and the weights.
- `exec:COMMAND` has none. Nor has a `Master` whose network or opponents have none.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict

from euchre_agents.network.architecture import MLP, SCORER, Architecture
from euchre_env.core.state import Array

# With these values of `candidates`, a network's fingerprint is the hash of its weights alone. They
# are those of champion-v1 and champion-v2, whose fingerprints are published.
_USUAL_CANDIDATES = {MLP: False, SCORER: True}


def built_in_fingerprint(architecture: Architecture, weights: Mapping[str, Array]) -> str:
    """The SHA-256 of everything that decides a built-in network's play.

    That is the weights and the settings `candidates` and `separate_scores`. The rest of the
    architecture follows from the names and shapes of the weights.
    """
    has_usual_candidates = architecture.candidates == _USUAL_CANDIDATES[architecture.network]
    if has_usual_candidates and architecture.separate_scores:
        return _hash_weights(weights)
    return _hash_weights(weights, header=json.dumps(_hashed_fields(architecture)))


def user_fingerprint(
    architecture: Architecture, weights: Mapping[str, Array], declared: object
) -> str | None:
    """The SHA-256 of a user's network, or None unless `declared` is a string.

    A checkpoint does not contain the network's code, which may have changed since. Only its author
    can vouch for it, through the module's attribute `fingerprint`, which is passed as `declared`.
    """
    if not isinstance(declared, str):
        return None
    layout = {name: (array.dtype.name, array.shape) for name, array in weights.items()}
    header = json.dumps([declared, _hashed_fields(architecture), layout], sort_keys=True)
    return _hash_weights(weights, header)


def sampling_fingerprint(greedy_fingerprint: str | None, temperature: float) -> str | None:
    """The SHA-256 of a network that samples, or None if the greedy network has no fingerprint."""
    if greedy_fingerprint is None:
        return None
    return hashlib.sha256(json.dumps([greedy_fingerprint, temperature]).encode()).hexdigest()


def _hashed_fields(architecture: Architecture) -> dict[str, object]:
    """The architecture's fields. Published hashes omit `separate_scores` where it is true."""
    fields = asdict(architecture)
    if architecture.separate_scores:
        del fields["separate_scores"]
    return fields


def _hash_weights(weights: Mapping[str, Array], header: str = "") -> str:
    digest = hashlib.sha256(header.encode())
    for name in sorted(weights):
        digest.update(weights[name].tobytes())
    return digest.hexdigest()
