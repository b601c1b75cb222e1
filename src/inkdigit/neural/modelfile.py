"""A model is one zip file: a JSON description, a network and, for training on, its weights.

A line reader may hold a second, larger network for doubtful fields (from format version 2).
Nothing in it is code, and nothing is unpickled.
"""

import hashlib
import io
import json
import math
import os
import zipfile
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import onnxruntime

from inkdigit.calibration import Calibration
from inkdigit.errors import ModelError
from inkdigit.files import replacing

# All that can be done where our host loaded it before `inkdigit` could set its environment.
onnxruntime.disable_telemetry_events()

FORMAT_VERSION = 2
BUNDLED = Path(__file__).parent.parent / "models"
_LARGEST = 256 * 2**20
_MEMBERS = {
    "network": "network",
    "weights.npz": "weights",
    "large-network": "large_network",
    "large-weights.npz": "large_weights",
}


@dataclass(frozen=True)
class ModelFile:
    role: str  # "line", "detector" or "character"
    name: str
    network: bytes = field(repr=False)
    weights: bytes = field(default=b"", repr=False)  # a NumPy .npz archive
    alphabet: str = ""
    preparation: dict[str, Any] = field(default_factory=dict)
    calibration: Calibration = field(default_factory=Calibration)
    provenance: dict[str, Any] = field(default_factory=dict)
    engine: str = "onnx"  # or "sklearn", whose network is a skops file
    large_network: bytes = field(default=b"", repr=False)
    large_weights: bytes = field(default=b"", repr=False)

    @property
    def label(self) -> str:
        """The name, and a hash of all that bears on a reading."""
        settings = json.dumps([self.alphabet, self.preparation, asdict(self.calibration)])
        digest = hashlib.sha256(self.network + self.large_network + settings.encode())
        return f"{self.name}@{digest.hexdigest()[:12]}"

    def large(self) -> "ModelFile":
        """The large network as a model of its own."""
        return replace(
            self.with_large(None), network=self.large_network, weights=self.large_weights
        )

    def with_large(self, large: "ModelFile | None") -> "ModelFile":
        network, weights = (large.network, large.weights) if large else (b"", b"")
        return replace(self, large_network=network, large_weights=weights)

    def save(self, path: Path) -> None:
        with replacing(path) as partial:
            partial.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        description: dict[str, Any] = {"format_version": FORMAT_VERSION, **asdict(self)}
        members = {member: description.pop(name) for member, name in _MEMBERS.items()}
        members["model.json"] = json.dumps(description, indent=1)
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        return file.getvalue()

    def session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        # Fields are too small to share among threads; workers share out the files instead.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape it meets
        options.log_severity_level = 4
        try:
            return onnxruntime.InferenceSession(self.network, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors have no common base
            raise ModelError(f"model {self.name} is damaged: its network will not load") from error


def bundled_model(role: str) -> ModelFile:
    return load_model(BUNDLED / f"{role}.inkmodel")


def load_model(path: str | os.PathLike[str]) -> ModelFile:
    try:
        with open(path, "rb") as file:
            content = file.read(_LARGEST)
    except OSError as error:
        raise ModelError(f"cannot open model {path}: {error.strerror}") from error
    return parsed_model(content, os.fspath(path))


def parsed_model(content: bytes, path: str) -> ModelFile:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST:
                raise ValueError("it is too large")
            description = json.loads(archive.read("model.json"))
            version = description.pop("format_version")
            if version > FORMAT_VERSION:
                raise ModelError(
                    f"model {path} has format version {version}, newer than the "
                    f"{FORMAT_VERSION} that this inkdigit reads: upgrade inkdigit"
                )
            members = list(_MEMBERS)[: 2 if version == 1 else None]
            return _model(description, {_MEMBERS[name]: archive.read(name) for name in members})
    except ModelError:
        raise
    except Exception as error:  # zipfile, zlib and json each fail in several ways
        raise ModelError(f"{path} is damaged or is not an inkdigit model ({error})") from error


def _model(description: dict[str, Any], contents: dict[str, Any]) -> ModelFile:
    fitted = description.pop("calibration")
    table = fitted["thresholds"]
    calibration = Calibration(
        float(fitted["slope"]),
        float(fitted["intercept"]),
        None if table is None else tuple((float(rate), float(level)) for rate, level in table),
    )
    numbers = (calibration.slope, calibration.intercept, *sum(calibration.thresholds or (), ()))
    if not all(map(math.isfinite, numbers)) or calibration.slope <= 0:
        raise ValueError("its calibration makes no sense")
    model = ModelFile(**contents, calibration=calibration, **description)
    texts, tables = (model.role, model.name, model.alphabet), (model.preparation, model.provenance)
    if model.engine not in ("onnx", "sklearn"):
        raise ValueError(f"its engine, {model.engine!r}, is unknown")
    if not all(isinstance(t, str) for t in texts) or not all(isinstance(t, dict) for t in tables):
        raise ValueError("its description makes no sense")
    return model
