"""Loading an acoustic model of any family."""

from pathlib import Path

from ulimi.errors import UlimiError
from ulimi.gmm.model import Model
from ulimi.hmm.letters import Letters
from ulimi.hmm.model import AcousticModel, ModelFile
from ulimi.neural.needs import require_torch
from ulimi.sgmm.model import Sgmm


def load_model(path: Path) -> AcousticModel:
    file = ModelFile.read(path)
    for family in (Model, Sgmm, Letters):
        if file.family == family.family:
            return family.load(file)
    if file.family == "dnn":
        require_torch()
        from ulimi.neural.dnn import Dnn

        return Dnn.load(file)
    if file.family == "lfmmi":
        require_torch()
        from ulimi.neural.tdnnf import LfMmi

        return LfMmi.load(file)
    raise UlimiError(f"{path} is not an acoustic model")
